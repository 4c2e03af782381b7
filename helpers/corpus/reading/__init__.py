"""Reading a speech corpus as it is."""
