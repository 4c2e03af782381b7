"""`python -m helpers.cli` is the `malsori` command."""

import sys

from helpers.cli.program import main

if __name__ == "__main__":
    sys.exit(main())
