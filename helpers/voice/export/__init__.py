"""Exporting a voice as one ONNX graph, in the format that Piper and sherpa-onnx play."""
