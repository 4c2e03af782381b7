from helpers.show.diagrams.chapters import three_designs, unrolled  # noqa: F401
