# Second step of the bundled narrative model: with the encoder frozen, learn to weigh the sentences of a narrative.
task: narrative-sentiment
corpus: sentiment_mix
part: narratives

init_from: bundled  # scripts/build_bundled.py starts from the result of han-sentiment-encoder
freeze: encoder
dropout: 0.2

epochs: 8
batch_size: 64
learning_rate: 0.002
schedule: linear
weight_decay: 0.1
select_by: loss
calibrate: true
store_half: true
