"""`python -m gd_regression` is the `gd-regression` command."""

import sys

from gd_regression.cli.main import main

sys.exit(main())
