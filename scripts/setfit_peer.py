"""SetFit, for score_finetuning.py. It runs in an environment of its own, and adds `predicted` to a JSON file."""

import json
import sys
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

path = Path(sys.argv[1])
job = json.loads(path.read_bytes())
model = SetFitModel.from_pretrained(job["encoder"])
arguments = TrainingArguments(str(path.parent), max_steps=job["steps"], save_strategy="no", report_to="none")
Trainer(model, arguments, Dataset.from_dict({"text": job["texts"], "label": job["labels"]})).train()
path.write_text(json.dumps(job | {"predicted": list(map(str, model.predict(job["test_texts"])))}))
