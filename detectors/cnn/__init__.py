"""The convolutional detector, run by ONNX Runtime."""
