"""Payoffs in a scipy sparse array."""

from typing import Any

import numpy as np
import scipy.sparse

from mwgames.core.arrays import Array, Indices, Matrix
from mwgames.core.payoffs.base import Payoffs, Workspace, bad_cell, unusable


class Sparse(Payoffs):
    def __init__(self, matrix: Any):
        rows = scipy.sparse.csr_array(matrix, dtype=np.float64)
        if not rows.has_canonical_format:
            rows = rows.copy()  # summing duplicates happens in place, and the array is the user's
            rows.sum_duplicates()
        super().__init__(rows)
        self.room = max(3_000_000, rows.nnz)

    def _extent(self) -> tuple[float, float]:
        matrix, stored = self.matrix, self.matrix.data
        full = matrix.nnz == self.shape[0] * self.shape[1]
        implied = stored[0] if full else 0.0
        extent = float(stored.min(initial=implied)), float(stored.max(initial=implied))
        if unusable(np.array(extent)).any():
            k = int(unusable(stored).argmax())
            row = int(np.searchsorted(matrix.indptr, k, side="right")) - 1
            raise bad_cell(row, matrix.indices[k], stored[k])
        return extent

    def _block(self, rows: Indices, cols: Indices) -> Matrix:
        return self.matrix[rows][:, cols].toarray()

    def quick_workspace(self) -> Workspace:
        matrix = self.matrix
        cells = (matrix.data * (self.sign / self.unit)).astype(np.float32)

        def holding(data: Array) -> Any:
            return scipy.sparse.csr_array((data, matrix.indices, matrix.indptr), shape=self.shape)

        single = holding(cells)
        return Workspace(
            single,
            1,
            self.unit,
            cells[:0],
            lambda: holding(cells * cells),
            lambda i, j: single[i][:, j],
        )
