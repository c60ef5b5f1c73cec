"""Array types, and the library that an array belongs to."""

import operator
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mwgames.errors import InputError

Vector: TypeAlias = NDArray[np.float64]
Matrix: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Array: TypeAlias = Any  # NumPy's, or any library's that follows the array API


# NumPy, with reductions that skip its Python wrappers. On short vectors that halves their cost.
_NUMPY = SimpleNamespace(
    **vars(np)
    | {
        name: partial(ufunc.reduce, axis=None)
        for name, ufunc in [("max", np.maximum), ("min", np.minimum), ("sum", np.add)]
    }
)


def namespace(array: Array) -> Any:
    """The array API functions for this array."""
    if isinstance(array, (np.ndarray, np.generic)):
        return _NUMPY
    try:
        from array_api_compat import array_namespace
    except ImportError:
        raise InputError(
            "Arrays of CuPy, PyTorch or JAX need the `gpu` extra: pip install array-api-compat"
        ) from None
    return array_namespace(array)


def dot_for(array: Array) -> Callable[[Array, Array], Array]:
    """The inner product of two such vectors. A `dot` method costs far less to call than `@`."""
    if isinstance(array, np.ndarray) and len(array) > 10_000:
        return partial(np.einsum, "i,i")  # BLAS would leave its threads spinning on the other cores
    return getattr(type(array), "dot", operator.matmul)


def to_numpy(array: Array) -> Vector:
    """The array in float64, in this process's memory."""
    xp = namespace(array)
    if xp is not _NUMPY:
        if array.dtype not in (xp.float32, xp.float64) and xp.isdtype(array.dtype, "real floating"):
            array = xp.astype(array, xp.float32)  # NumPy has no bfloat16
        # CuPy and PyTorch refuse to leave the GPU unless asked in their own words.
        array = array.get() if hasattr(array, "get") else array
        array = np.from_dlpack(array.cpu() if hasattr(array, "cpu") else array, device="cpu")
    return np.asarray(array, dtype=np.float64)


def uniform(size: int) -> Vector:
    """The strategy that plays every move equally often."""
    return np.full(size, 1 / size)
