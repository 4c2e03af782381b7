"""English: how numbers and signs are read, a lexicon, and models for homographs and for new words."""
