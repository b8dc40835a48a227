# Valence and arousal over a diary: the bundled state-of-mind model, with all its layers tuned on Ecological Essays alone.
task: state-of-mind
corpus: ecological_essays
held_out_every: 20

init_from: bundled
freeze: embeddings
encoder_dropout: 0.1

epochs: 2
batch_size: 4  # people
learning_rate: 0.0001
encoder_learning_rate: 0.00003
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: last
