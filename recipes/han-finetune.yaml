# Your own table of labelled narratives, from about ten examples a label, starting from the bundled narrative model.
extends: sern-finetune
task: narrative-sentiment

batch_size: 16
