"""From prompts and labelled features to a head's ONNX file."""
