# The most accurate model for long reviews: a frozen sentiment encoder under HAN's narrative level.
task: narrative-sentiment
corpus: movie_reviews

encoder: distilbert/distilbert-base-uncased-finetuned-sst-2-english
freeze: encoder
sentence_encoder: bigru
sentence_hidden_size: 50
dropout: 0.3

epochs: 8
batch_size: 20
learning_rate: 0.001
schedule: linear
weight_decay: 0.1
clip_value: 0.5
select_by: loss
calibrate: true
