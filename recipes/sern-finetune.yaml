# Your own table of labelled dialogs, from about ten examples a label, starting from the bundled dialog model.
task: dialog-emotion
corpus: table

init_from: bundled
min_word_frequency: 3  # for the words that a word vocabulary gains

solve_heads: true
rare_label_boost: 0.5

# With this many examples, the layers below the heads learn too.
tune_from: 4000
epochs: 3
batch_size: 8
learning_rate: 0.0005
encoder_learning_rate: 0.00005
schedule: linear
weight_decay: 0.01
clip_norm: 1.0
select_by: loss  # on a small split it is steadier than any count of right answers
