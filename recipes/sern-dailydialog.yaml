# The small recipe on DailyDialog.
extends: sern-meld
corpus: dailydialog

learning_rate: 0.001
encoder_learning_rate: 0.0001
