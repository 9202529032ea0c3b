"""What the pytest suites share: where things are, and how a test says that it cannot run."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CENOTE_BUILD", ROOT / "build")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cenote"
# Public test files are kept beside the project, never in it.
SHARED = Path(os.environ.get("CENOTE_SHARED", ROOT.parent / "shared"))
LOOPBACK_ONLY = ROOT / "tools" / "loopback-only"

OPTIONAL = "optional: "


def skip(reason):
    # Imported late, because the peers' environment uses this package and has no pytest.
    import pytest

    pytest.skip(reason)


def need(present, what):
    """Skips the test when an outside program is missing. Under CI=true that skip is a failure."""
    if not present:
        skip(f"needs {what}")


def optional(present, what):
    """Skips the test, in CI too, when something is missing that the project cannot install."""
    if not present:
        skip(f"{OPTIONAL}needs {what}")
