"""The reader's own recordings: prompts, takes and their folder."""
