import numpy as np

from hf_sern.training.examples import EpochExamples


def test_crops_are_stretches_that_keep_each_turn_with_its_tokens_and_reach_both_ends():
    turns = np.arange(30)
    lengths = turns % 4
    dialog = {"input_ids": np.repeat(turns, lengths), "text_lengths": lengths, "labels": turns}
    examples = EpochExamples([dialog], crop_turns=10, seed=0)
    crops = [examples[index] for index in range(60)]
    assert len(examples) == 3
    for crop in crops:
        assert np.diff(crop["labels"]).tolist() == [1] * 9
        assert crop["input_ids"].tolist() == np.repeat(crop["labels"], crop["text_lengths"]).tolist()
    assert {turn for crop in crops for turn in crop["labels"]} == set(turns)
    assert examples[7]["labels"].tolist() == crops[7]["labels"].tolist()
