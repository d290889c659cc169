"""`python -m lpart_ros` is `lpart`."""

import sys

from lpart_ros.cli import main

sys.exit(main())
