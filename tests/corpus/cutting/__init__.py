"""A package, so that its tests can share readings.py."""
