"""From one long recording to a corpus: pauses, what is heard between them, and the script."""
