"""What the program under test was built with, as its --version says."""

import pytest

from harness import PROGRAM, launch

FEATURES = launch([PROGRAM, "--version"]).stdout.partition("built with:")[2].split()
HAS_SCOTCH = "scotch" in FEATURES
needs_scotch = pytest.mark.skipif(not HAS_SCOTCH, reason="the build has no Scotch")
