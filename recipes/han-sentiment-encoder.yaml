# First step of the bundled narrative model: teach a small encoder the sentiment of short texts.
task: narrative-sentiment
corpus: sentiment_mix
part: sentences
skip_test: true

encoder: sentence-transformers/all-MiniLM-L6-v2
max_vocabulary: 20000  # so that six layers fit in 40 MB
encoder_dropout: 0.0
freeze: embeddings
word_pooling: attention
sentence_encoder: fc
sentence_hidden_size: 64
dropout: 0.1

epochs: 2
batch_size: 64
learning_rate: 0.001
encoder_learning_rate: 0.00008
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: loss
store_half: true
