"""The libraries that Cenote works with but does not require."""

import importlib
import sys
from typing import Any


def require(name: str, purpose: str) -> Any:
    """The module, or an ImportError that says what to install."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        package = name.partition(".")[0]
        if error.name != package:
            raise
        raise ModuleNotFoundError(f"{purpose} needs {package}: pip install {package}", name=package) from None


def is_instance(value: object, module: str, class_name: str) -> bool:
    """As isinstance, but imports nothing: no value has a class from a module that was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))
