"""What travels to the Hub as remote code, hence flat. `engine_*` need NumPy alone; the other modules need PyTorch."""
