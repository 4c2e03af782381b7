from helpers.show.diagrams.chapters import split_step  # noqa: F401
