"""`python -m wavelane`."""

import sys

from wavelane.cli import main

sys.exit(main())
