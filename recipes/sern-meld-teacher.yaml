# SERN on roberta-large, 355M parameters: a teacher for sern-meld. It needs about 10 GB of memory.
extends: sern-meld-large
skip_test: true

encoder: FacebookAI/roberta-large
epochs: 2
batch_size: 6
encoder_learning_rate: 0.000015
