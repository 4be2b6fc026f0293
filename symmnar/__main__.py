import sys

from symmnar.cli import main

sys.exit(main())
