"""Model cards, saved folders and the Hugging Face Hub."""
