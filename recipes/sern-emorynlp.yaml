# The small recipe on EmoryNLP. It must not start from the bundled model: MELD's train split holds some of its test lines.
extends: sern-iemocap
corpus: emorynlp

epochs: 4
batch_size: 16
rare_label_boost: 0.4
