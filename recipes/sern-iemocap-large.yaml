# The large recipe on IEMOCAP.
extends: sern-meld-large
corpus: iemocap

epochs: 4
batch_size: 2
learning_rate: 0.002
encoder_learning_rate: 0.00004
