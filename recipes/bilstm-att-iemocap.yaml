# The paper's BiLSTM_att baseline: attention straight over the utterance vectors.
extends: sern-iemocap-paper
dialog_encoder: none
