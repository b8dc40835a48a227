# The paper's best model for valence, AttGRU-SEA with the question sequence layer.
# Its best for arousal is: --target arousal --word_encoder fc --sentence_encoder fc
extends: han-usoms-sentiment-paper
task: state-of-mind
target: valence
word_encoder: gru
sentence_encoder: gru
sequence_layer: true
positions: 4
sharing: SEA
