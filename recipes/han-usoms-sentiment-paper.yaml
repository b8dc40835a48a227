# The paper's AttBiGRU for sentiment, for holders of USoMS or of German transcripts in the same table.
# The paper starts from 40-d pretrained German vectors: pass --word_vectors FILE. By default they are learned here.
task: narrative-sentiment
corpus: usoms
target: sentiment
language: de
split_at_conjunctions: true
max_sentences: 35
max_sentence_tokens: 65
min_word_frequency: 2

word_vectors: word2vec
embedding_size: 40
word_encoder: bigru
sentence_encoder: bigru

epochs: 50
batch_size: 20
learning_rate: 0.001
clip_value: 0.5
select_by: uar
patience: 10
