# The small recipe on MELD. The bundled model has learned from MELD among other text, so one gentle epoch is enough.
task: dialog-emotion
corpus: meld

init_from: bundled
freeze: embeddings
dropout: 0.2

epochs: 1
batch_size: 16
learning_rate: 0.0002
encoder_learning_rate: 0.00001
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: last
calibrate: true
rare_label_boost: 0.4
