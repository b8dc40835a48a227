# The small recipe on IEMOCAP. Its validation split is too small to pick an epoch by, so the schedule is fixed.
task: dialog-emotion
corpus: iemocap

encoder: sentence-transformers/all-MiniLM-L6-v2
encoder_dropout: 0.0
freeze: embeddings
standardise: true
dialog_encoder: fc
dialog_hidden_size: 128
attention_score: distance
window: 30
speaker_aware: true
residual: true
interaction_size: 128
dropout: 0.4
turn_dropout: 0.4

epochs: 10
batch_size: 6
learning_rate: 0.003
encoder_learning_rate: 0.00006
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: last
calibrate: true
