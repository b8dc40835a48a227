# The paper's AttBiGRU (Stappen et al., 2019) on movie reviews.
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

epochs: 12
batch_size: 20
learning_rate: 0.001
clip_value: 0.5
select_by: uar
patience: 3
