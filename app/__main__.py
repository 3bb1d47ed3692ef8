"""`python -m planproof`."""

import sys

from planproof.cli import console

if __name__ == "__main__":
    sys.exit(console())
