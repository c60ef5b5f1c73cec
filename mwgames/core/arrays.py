"""Array types, and the library that an array belongs to."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mwgames.errors import InputError

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Array: TypeAlias = Any  # NumPy's, or any library's that follows the array API


def namespace(array: Array) -> Any:
    """The array API functions for this array: NumPy itself for NumPy's arrays."""
    if isinstance(array, np.ndarray | np.generic):
        return np
    try:
        from array_api_compat import array_namespace
    except ImportError:
        raise InputError(
            "Arrays of CuPy, PyTorch or JAX need the `gpu` extra: pip install array-api-compat"
        ) from None
    return array_namespace(array)


def to_numpy(array: Array) -> Vector:
    """The array in float64, in this process's memory."""
    xp = namespace(array)
    if xp is not np:
        if array.dtype not in (xp.float32, xp.float64) and xp.isdtype(array.dtype, "real floating"):
            array = xp.astype(array, xp.float32)  # NumPy has no bfloat16
        # CuPy and PyTorch refuse to leave the GPU unless asked in their own words.
        array = array.get() if hasattr(array, "get") else array
        array = np.from_dlpack(array.cpu() if hasattr(array, "cpu") else array, device="cpu")
    return np.asarray(array, dtype=np.float64)


def uniform(size: int) -> Vector:
    """The strategy that plays every move equally often."""
    return np.full(size, 1 / size)
