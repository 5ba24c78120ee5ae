"""The names of array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]
Floats = NDArray[np.float64]
Dense = NDArray[np.float32]
Ints = NDArray[np.int64]
