# The bundled dialog model: a small encoder that learns from labels and from a teacher, over a broad mix of text.
extends: sern-meld-large
corpus: emotion_mix
part: student
teacher: bundled  # scripts/build_bundled.py gives it the result of sern-teacher
teacher_weight: 0.7

encoder: sentence-transformers/all-MiniLM-L6-v2
chat_tokens: true
freeze: nothing
dropout: 0.1

epochs: 3
batch_size: 48
encoder_learning_rate: 0.00015
store_half: true
