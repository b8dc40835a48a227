# The large recipe on IEMOCAP. The encoder is frozen: on so few dialogs, fine-tuning it gains next to nothing.
extends: sern-iemocap

encoder: FacebookAI/roberta-base
freeze: encoder
dialog_hidden_size: 192
dropout: 0.5

epochs: 25
batch_size: 8
learning_rate: 0.003
eval_steps: 200  # an epoch is quicker than saving the encoder
