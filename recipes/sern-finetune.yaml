# Your own table of a few hundred labelled dialogs, starting from the bundled dialog model.
task: dialog-emotion
corpus: table

init_from: bundled
min_word_frequency: 3  # for the words that a word vocabulary gains

epochs: 6
batch_size: 8
learning_rate: 0.003
encoder_learning_rate: 0.00005
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: weighted_f1
