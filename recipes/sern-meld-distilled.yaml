# The small recipe on MELD, learning from a larger model: give it the result of sern-meld-teacher with --teacher.
extends: sern-meld
teacher: bundled
teacher_weight: 0.8
dropout: 0.1

epochs: 2
batch_size: 8
learning_rate: 0.0005
encoder_learning_rate: 0.00005
rare_label_boost: 0.5
