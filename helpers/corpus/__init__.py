"""All that comes before a cache: reading, checking, cutting and recording a corpus."""
