# SERN as published: Partaourides et al. (2019), with the sizes of the authors' code.
task: dialog-emotion
corpus: iemocap
classes: 6
drop_unlabelled: true  # as in the paper; a live system cannot do this
min_word_frequency: 5

embedding_size: 50
embedding_dropout: 0.5
word_encoder: bilstm
word_hidden_size: 25
dialog_hidden_size: 50
attention_score: dot
window: none
dropout: 0.5

epochs: 50
batch_size: 20
learning_rate: 0.005
select_by: accuracy
patience: 15
