# The small recipe on EmoryNLP. It must not start from the bundled model: MELD's train split holds some of its test lines.
extends: sern-iemocap
corpus: emorynlp

epochs: 3
batch_size: 8
