"""Scoring a voice, and saying what is wrong with it."""
