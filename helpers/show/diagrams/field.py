from helpers.show.diagrams.chapters import field_map  # noqa: F401
