"""Hands the library's log to `logging` and `warnings`."""

import logging
import sys
import warnings
from types import FrameType

from cenote.errors import CenoteWarning, _in_python_terms

_LEVELS = (logging.DEBUG, logging.INFO)  # by cenote_log_level; the next is a warning
_logger = logging.getLogger("cenote")


def warn(message: str) -> None:
    """Warns at the first line that is outside this package."""
    frame: FrameType | None = sys._getframe()
    depth = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "cenote":
        frame = frame.f_back
        depth += 1
    warnings.warn(message, CenoteWarning, stacklevel=depth)


def deliver(level: int, message: str) -> None:
    if level < len(_LEVELS):
        _logger.log(_LEVELS[level], "%s", message)
    else:
        warn(_in_python_terms(message))
