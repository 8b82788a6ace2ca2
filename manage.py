#!/usr/bin/env python
"""The `blockmark` command, for use in a clone."""

from blockmark.cli import main

if __name__ == "__main__":
    main()
