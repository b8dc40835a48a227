# The paper's sizes on MELD, with speakers and a window. It needs no pretrained encoder.
task: dialog-emotion
corpus: meld
min_word_frequency: 5

window: 20
speaker_aware: true
residual: true

epochs: 30
batch_size: 20
learning_rate: 0.005
select_by: weighted_f1
patience: 6
calibrate: true
