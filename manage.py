#!/usr/bin/env python
"""The `earmark` command, from a checkout. Django's own commands work too."""

from earmark.cli.main import main

if __name__ == "__main__":
    main()
