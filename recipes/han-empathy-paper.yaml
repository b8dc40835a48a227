# The paper's state-of-mind model, AttGRU-SEA with the question sequence layer, on a public stand-in for USoMS.
task: state-of-mind
corpus: empathic_reactions
target: empathy
fold: 0
min_word_frequency: 5

word_vectors: word2vec
embedding_size: 40
word_encoder: gru
sentence_encoder: gru
sequence_layer: true
positions: 4
sharing: SEA

epochs: 30
batch_size: 20
learning_rate: 0.001
clip_value: 0.5
class_weights: true
select_by: uar
patience: 8
