# Valence and arousal over a diary, on roberta-large from its plain weights. It wants a GPU.
task: state-of-mind
corpus: ecological_essays
held_out_every: 20

encoder: FacebookAI/roberta-large
freeze: embeddings
sentence_encoder: fc
sentence_hidden_size: 256
sequence_hidden_size: 16
residual: true
dropout: 0.1

epochs: 4
batch_size: 2  # people
learning_rate: 0.0005
encoder_learning_rate: 0.00002
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
eval_steps: 1000
select_by: last
