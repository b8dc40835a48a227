import json
import re

import pytest
from tiny import SENTENCES

from hf_sern.report.phrases import carrying_phrases
from hf_sern_cli import main


def explained(label, text, weights):
    spans = zip(re.finditer(r"n't|\w+?(?=n't)|\w+|\S", text), weights, strict=True)
    words = [{"text": word[0], "start": word.start(), "end": word.end(), "weight": weight} for word, weight in spans]
    return {"label": label, "sentences": [{"weight": 1.0, "words": words}]}


def test_a_phrase_carries_a_class_by_the_attention_that_it_gets_there_alone():
    results = [
        explained("positive", "The day, really good", [0.2, 0.1, 0.0, 0.3, 0.4]),
        explained("positive", "the Really GOOD", [0.2, 0.2, 0.6]),
        *[explained("negative", "the day didn't", [0.2, 0.2, 0.3, 0.3])] * 2,
    ]
    found = {(row["label"], row["phrase"]): row["attention"] for row in carrying_phrases(results, 2, 2)}
    assert found == pytest.approx(
        {
            ("positive", "good"): 0.5,
            ("positive", "really"): 0.25,
            ("positive", "really good"): 0.25,
            ("negative", "didn't"): 0.6,
            ("negative", "day"): 0.15,
            ("negative", "day didn't"): 0.2,
            ("negative", "the day didn't"): 0.2,
        }
    )


def test_the_command_reads_a_users_file(han_folder, tmp_path, capsys):
    (tmp_path / "diary.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in [SENTENCES[3]] * 2 + [""]))
    assert main(["phrases", str(tmp_path / "diary.jsonl"), "--model", str(han_folder)]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert {(row["phrase"], row["narratives"]) for row in rows} == {("thank", 2), ("you", 2), ("thank you", 2)}
