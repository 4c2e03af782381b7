"""Text-to-text models: encoders, decoders, and the searches that decode with them."""
