# German sentiment, on a frozen multilingual sentence encoder.
task: narrative-sentiment
corpus: brighter_de
language: de

encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
freeze: encoder
sentence_encoder: fc
sentence_hidden_size: 64
sentence_pooling: mean
dropout: 0.3

epochs: 5
batch_size: 20
learning_rate: 0.002
schedule: linear
weight_decay: 0.1
class_weights: true
select_by: last
