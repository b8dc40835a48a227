# State of mind from German transcripts on a pretrained encoder. For arousal: --target arousal
extends: han-usoms-sentiment
task: state-of-mind
target: valence
baseline_residual: true
epochs: 30
