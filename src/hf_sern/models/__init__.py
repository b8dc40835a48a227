"""Models, tokenizers and pipelines. The folder is flat and self-contained: it travels to the Hub as remote code."""
