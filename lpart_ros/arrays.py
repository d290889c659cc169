"""Names for the arrays that cross module boundaries."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]
Pixels = NDArray[np.uint8]
