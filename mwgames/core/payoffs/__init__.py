"""Payoffs wherever they live, behind the few questions that a solver asks of them."""

import sys
from typing import Any

import numpy as np

from mwgames.core.payoffs.base import Payoffs
from mwgames.core.payoffs.dense import Dense

# An array with more cells than this is read in strips and never copied.
MAX_DENSE_CELLS = 100_000_000


def kind_of(matrix: Any) -> type[Payoffs] | None:
    """The class that serves this matrix; None for lists, DataFrames and other things to convert."""
    if isinstance(matrix, np.ndarray):
        if matrix.size <= MAX_DENSE_CELLS and not isinstance(matrix, np.memmap):
            return Dense
    elif _is_a(matrix, "scipy.sparse", "sparray", "spmatrix"):
        from mwgames.core.payoffs.sparse import Sparse

        return Sparse
    elif _is_a(matrix, "scipy.sparse.linalg", "LinearOperator"):
        from mwgames.core.payoffs.operator import Operator

        return Operator
    elif _is_a(matrix, "dask.array", "Array"):
        from mwgames.core.payoffs.cluster import Cluster

        return Cluster
    elif not hasattr(matrix, "__dlpack__"):
        return None
    from mwgames.core.payoffs.stored import Stored

    return Stored


def _is_a(matrix: Any, module: str, *classes: str) -> bool:
    # Whoever made such a matrix has imported its library, so there is no need to import it here.
    library = sys.modules.get(module)
    return library is not None and isinstance(matrix, tuple(getattr(library, c) for c in classes))
