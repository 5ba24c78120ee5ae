"""The libraries that only some commands need."""

from importlib import import_module
from typing import Any

from kgneo.errors import KgneoError

_ADVICE = {"neural": " On Linux, install PyTorch's CPU build first to save some 5 GB: its site has the line."}


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise KgneoError(
            f"{purpose} needs {module}, which is not installed. Run: pip install "
            f"'kgneo[{extra}]'.{_ADVICE.get(extra, '')}"
        ) from error
