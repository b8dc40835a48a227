# The paper's AttBiGRU (Stappen et al., 2019) on movie reviews. The paper has no dropout and a constant rate of 0.001,
# which overfit these 1,400 reviews.
task: narrative-sentiment
corpus: movie_reviews
min_word_frequency: 5

word_vectors: word2vec
embedding_size: 40
word_encoder: bigru
word_hidden_size: 50
word_pooling: attention
sentence_encoder: bigru
sentence_hidden_size: 50
sentence_pooling: attention
embedding_dropout: 0.5
dropout: 0.5

epochs: 7
batch_size: 20
learning_rate: 0.003
schedule: linear
weight_decay: 0.1
clip_value: 0.5
select_by: last
