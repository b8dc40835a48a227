# First step of the bundled dialog model: the large recipe, on a broad mix of labelled text.
extends: sern-meld-large
corpus: emotion_mix
part: teacher
skip_test: true

epochs: 1  # the mix repeats MELD
batch_size: 28
encoder_learning_rate: 0.00004
