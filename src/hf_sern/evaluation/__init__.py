"""Metrics, and what a model has seen. Nothing here needs PyTorch."""
