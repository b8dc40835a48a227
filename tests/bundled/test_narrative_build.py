import numpy as np
import torch
from bundled.lines import Line
from bundled.narrative_mix import Part, line_weights, worry_essays
from bundled.narrative_sequence import narrow_model, widened
from bundled.narrative_top import shape
from transformers import BertConfig, BertModel

from hf_sern import HanConfig, HanForSequenceClassification


def test_the_widened_sequence_layer_gives_what_the_narrow_one_gives():
    torch.manual_seed(0)
    sizes = {"hidden_size": 6, "num_attention_heads": 2, "num_hidden_layers": 1, "intermediate_size": 4}
    bert = BertModel(BertConfig(vocab_size=9, **sizes))
    sentiment = HanForSequenceClassification(HanConfig(**shape(bert, ["negative", "positive"]))).eval()
    narrow, vectors, baselines = narrow_model().eval(), torch.randn(2, 5, 6), torch.tensor([-1, 2])
    with torch.no_grad():
        for weight in narrow.parameters():
            weight.normal_()
        expected = narrow.classify(sentiment.heads(vectors), baselines)
        torch.testing.assert_close(widened(narrow, sentiment).classify(vectors, baselines), expected)


def test_every_fifth_worry_essay_is_kept_for_the_test(tmp_path):
    header = "text_long,chosen_emotion,happiness,relaxation,worry,anxiety,sadness,fear\n"
    chosen = ["Relaxation", "Fear", "Anger", "Desire", "Happiness", "Sadness"]
    (tmp_path / "real_world_worry").mkdir()
    (tmp_path / "real_world_worry" / "wave1.csv").write_text(header + "".join(f"{x},{x},1,1,9,9,9,9\n" for x in chosen))
    assert [(line.text, line.valence > 0) for line in worry_essays(tmp_path, "test")] == [
        ("Relaxation", True),
        ("Sadness", False),
    ]
    assert [line.text for line in worry_essays(tmp_path, "train")] == ["Anger", "Happiness"]


def test_in_a_balanced_part_both_signs_weigh_the_same():
    lines = [Line("", valence=valence) for valence in (-1, 0, 0.5, 1, 1)]
    np.testing.assert_allclose(line_weights(Part(lines, 3, is_balanced=True)), [6, 3, 2, 2, 2])
