"""Users' own models: ONNX exports of the Ultralytics and YOLOX families."""
