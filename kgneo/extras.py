"""The libraries that only some commands need."""

from importlib import import_module
from typing import Any

from kgneo.errors import KgneoError
from kgneo.language.messages import message


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        missing = message("install.extra_missing", purpose=purpose, module=module, extra=extra)
        raise KgneoError(message("install.torch_missing", missing=missing) if module == "torch" else missing) from error
