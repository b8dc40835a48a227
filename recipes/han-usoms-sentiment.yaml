# Sentiment of German transcripts on a pretrained encoder. Narratives are read whole.
extends: han-german
corpus: usoms
target: sentiment
split_at_conjunctions: true
epochs: 20
