#!/usr/bin/env python
"""The same as the `glyphlab` command."""

from glyphlab.cli import main

if __name__ == "__main__":
    main()
