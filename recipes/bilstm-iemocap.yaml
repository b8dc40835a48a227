# The paper's BiLSTM baseline: each turn alone.
extends: sern-iemocap-paper
dialog_encoder: none
attention_score: none
