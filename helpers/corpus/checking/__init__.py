"""Telling whether a corpus will train."""
