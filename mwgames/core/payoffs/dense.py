"""Payoffs in an ordinary NumPy array."""

import numpy as np

from mwgames.core.arrays import Indices, Matrix
from mwgames.core.payoffs.base import Payoffs, Workspace, checked_extent


class Dense(Payoffs):
    def __init__(self, matrix: Matrix):
        if not (matrix.flags.c_contiguous or matrix.flags.f_contiguous):
            matrix = matrix.copy()  # or else every product would make its own copy
        super().__init__(matrix)
        self.room = matrix.size

    def _extent(self) -> tuple[float, float]:
        return checked_extent(self.matrix)

    def _block(self, rows: Indices, cols: Indices) -> Matrix:
        return submatrix(self.matrix, rows, cols)

    def quick_workspace(self) -> Workspace:
        """A centred float32 copy: half the bytes to read in every product."""
        single = np.empty_like(self.matrix, dtype=np.float32)
        # The median ignores penalties, which would drag a mean away from the payoffs that matter.
        sample = np.sort(self.matrix[:: 1 + self.shape[0] // 9, :: 1 + self.shape[1] // 9], None)
        centre, factor = sample[sample.size // 2], self.sign / self.unit
        height = max(1, 40_000 // self.shape[1])  # strips that stay in the cache
        for top in range(0, self.shape[0], height):
            strip = slice(top, top + height)
            np.multiply(self.matrix[strip] - centre, factor, out=single[strip], casting="same_kind")
        # Adding 2⁻⁷⁰ and taking it off again turns denormal cells, which are slow, into zeros.
        single += np.float32(2**-70)
        single -= np.float32(2**-70)
        sizes = np.einsum("ij,ij->i", single, single), np.einsum("ij,ij->j", single, single)
        return Workspace(single, 1, self.unit, single[0], (np.sqrt(sizes[0]), np.sqrt(sizes[1])))


def submatrix(cells: Matrix, rows: Indices, cols: Indices) -> Matrix:
    """The cells on these rows and columns, with no copy if that is all of them."""
    if cells.flags.f_contiguous and not cells.flags.c_contiguous:
        return submatrix(cells.T, cols, rows).T
    if len(rows) < cells.shape[0]:
        cells = cells.take(rows, axis=0)
    return cells.take(cols, axis=1) if len(cols) < cells.shape[1] else cells
