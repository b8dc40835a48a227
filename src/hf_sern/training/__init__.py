"""Recipes, the training run, metrics, baselines and model cards."""
