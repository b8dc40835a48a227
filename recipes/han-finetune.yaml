# Your own table of a few hundred labelled narratives, starting from the bundled narrative model.
extends: sern-finetune
task: narrative-sentiment

epochs: 6
learning_rate: 0.002
encoder_learning_rate: 0.00003
select_by: loss  # on a few dozen narratives it is steadier than any count of right answers
