"""Give LightGBM an OpenMP library on a Linux system that has none.

LightGBM's wheel asks the system for `libgomp.so.1`. scikit-learn's wheel brings that very library, under a name of its
own. The loader takes a library that is already loaded if its inner name (SONAME) is the one asked for, so a copy with
the usual name put back serves LightGBM.
"""

import ctypes
from importlib.metadata import files
from tempfile import NamedTemporaryFile

SYSTEM_NAME = b"libgomp.so.1"


def load_bundled() -> None:
    """Load scikit-learn's libgomp under the system's name for it. Where its wheel has none, do nothing."""
    for bundled in files("scikit-learn") or []:
        if bundled.name.startswith("libgomp"):
            # The usual name is the shorter one, so no offset in the file moves.
            own_name = bundled.name.encode()
            library = bundled.read_binary().replace(own_name, SYSTEM_NAME.ljust(len(own_name), b"\0"))
            with NamedTemporaryFile() as copy:
                copy.write(library)
                copy.flush()
                ctypes.CDLL(copy.name)
