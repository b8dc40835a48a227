# SERN on roberta-base, from its plain weights: eight times the work of the small recipe for each turn.
task: dialog-emotion
corpus: meld

encoder: FacebookAI/roberta-base
encoder_dropout: 0.0
freeze: embeddings
dialog_hidden_size: 128
attention_score: general
window: 20
speaker_aware: true
residual: true
dropout: 0.2

epochs: 3
batch_size: 8
learning_rate: 0.001
encoder_learning_rate: 0.00003
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: last
calibrate: true
