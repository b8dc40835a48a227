# State of mind from the baseline y0 and a frozen sentence encoder. With 223 people to learn from, the sequence layer
# only overfits.
task: state-of-mind
corpus: empathic_reactions
target: empathy
fold: 0

encoder: sentence-transformers/all-MiniLM-L6-v2
freeze: encoder
sentence_encoder: fc
sentence_hidden_size: 32
sentence_pooling: mean
sequence_layer: false
baseline_residual: true
dropout: 0.3

epochs: 8
batch_size: 20
learning_rate: 0.003
schedule: linear
weight_decay: 0.1
class_weights: true
select_by: last
