"""The fast CPU back end: the PyTorch modules, exported to ONNX Runtime. Running an export needs no PyTorch."""
