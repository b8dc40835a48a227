"""The fast CPU back end: the PyTorch modules, exported to ONNX Runtime."""
