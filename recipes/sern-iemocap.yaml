# The small recipe on IEMOCAP. Its validation split is too small to pick an epoch by, so the schedule is fixed.
task: dialog-emotion
corpus: iemocap

encoder: sentence-transformers/all-MiniLM-L6-v2
encoder_dropout: 0.0
freeze: embeddings
dialog_hidden_size: 128
attention_score: general
window: 20
speaker_aware: true
residual: true
dropout: 0.2

epochs: 6
batch_size: 2
learning_rate: 0.001
encoder_learning_rate: 0.0001
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: last
calibrate: true
