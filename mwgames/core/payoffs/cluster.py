"""Payoffs in a Dask array. The blocks stay on the workers, and only vectors travel."""

import asyncio
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import dask
import distributed
import numpy as np

from mwgames.core.arrays import Array, Indices, Matrix, Vector
from mwgames.core.payoffs import stored
from mwgames.core.payoffs.base import Workspace
from mwgames.errors import InputError

Place = tuple[slice, slice]  # the rows and columns of one block


class Cluster(stored.InPlace):
    def __init__(self, matrix: Any):
        self._blocks = _Blocks(matrix)
        super().__init__(matrix)
        self._set_room(matrix.dtype.itemsize)

    def _extent(self) -> tuple[float, float]:
        ends = self._blocks.map(_extent)
        if refusal := next((end for end in ends if isinstance(end, str)), None):
            raise InputError(refusal)
        return min(low for low, _ in ends), max(high for _, high in ends)

    def _times(self, y: Vector) -> Vector:
        return self._blocks.product(y, axis=1, exact=True)

    def _times_from_left(self, x: Vector) -> Vector:
        return self._blocks.product(x, axis=0, exact=True)

    def _block(self, rows: Indices, cols: Indices) -> Matrix:
        cells = np.empty((len(rows), len(cols)))
        parts = self._blocks.map(_block, rows, cols)
        for (down, across), part in zip(self._blocks.places, parts, strict=True):
            cells[_within(rows, down), _within(cols, across)] = part
        return cells

    def quick_workspace(self) -> Workspace:
        if self.matrix.dtype not in (np.float32, np.float64):
            return self.exact_workspace()
        return self._native_workspace(self._blocks, np.empty(0, self.matrix.dtype))


class _Blocks:
    """Runs a function on every block: on the current client's workers, or else in threads."""

    __array_ufunc__ = None

    def __init__(self, matrix: Any):
        self._shape = matrix.shape
        self._client: Any
        try:
            self._client = distributed.get_client()
        except ValueError:
            self._client = None
        if self._client:
            matrix = self._client.persist(matrix)  # a lost block is recomputed from its recipe
            futures = {future.key: future for future in distributed.futures_of(matrix)}
            blocks = [futures[matrix.name, *index] for index in np.ndindex(matrix.numblocks)]
        else:
            blocks = matrix.to_delayed().ravel().tolist()
        spans = [
            [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]).tolist())]
            for sizes in matrix.chunks
        ]
        places = [(down, across) for down in spans[0] for across in spans[1]]
        filled = [k for k, place in enumerate(places) if all(s.stop > s.start for s in place)]
        self.places = [places[k] for k in filled]
        self._handles = [blocks[k] for k in filled]

    def __matmul__(self, y: Array) -> Array:
        return self.product(y, axis=1, exact=False)

    def __rmatmul__(self, x: Array) -> Array:
        return self.product(x, axis=0, exact=False)

    def product(self, vector: Array, axis: int, exact: bool) -> Array:
        """Parts are added in the blocks' order, so it does not matter which worker holds which."""
        total = np.zeros(self._shape[1 - axis], vector.dtype)
        for place, part in zip(self.places, self.map(_product, vector, axis, exact), strict=True):
            total[place[1 - axis]] += part
        return total

    def map(self, function: Callable[..., Any], *args: Any) -> list[Any]:
        """function(block, place, *args) for each block."""
        if not self._client:
            task = dask.delayed(function)
            pairs = zip(self._handles, self.places, strict=True)
            return list(dask.compute(*(task(block, place, *args) for block, place in pairs)))
        # One direct call to every worker costs a tenth of the scheduler's latency for tasks.
        wanted = {
            handle.key: place for handle, place in zip(self._handles, self.places, strict=True)
        }
        results: dict[Any, Any] = {}
        while True:
            answers = self._client.run(_on_held_blocks, function, wanted, args, on_error="return")
            for answer in answers.values():
                if isinstance(answer, dict):
                    results |= answer
                elif not isinstance(answer, OSError):  # which only means that a worker was lost
                    raise answer
            wanted = {key: place for key, place in wanted.items() if key not in results}
            if not wanted:
                return [results[handle.key] for handle in self._handles]
            for handle in distributed.wait(self._handles).done:  # Dask is making the others
                if handle.status in ("error", "cancelled"):
                    handle.result()


async def _on_held_blocks(
    function: Callable[..., Any], wanted: dict[Any, Place], args: tuple, dask_worker: Any
) -> dict[Any, Any]:
    """Runs on a worker. The work goes to a thread, so that the worker keeps answering."""
    held = dask_worker.data
    return {
        key: await asyncio.to_thread(function, held[key], place, *args)
        for key, place in wanted.items()
        if key in held
    }


def _extent(block: Array, place: Place) -> tuple[float, float] | str:
    try:
        return stored.extent(block, place[0].start, place[1].start)
    except InputError as error:
        return str(error)  # raised here, it would fill the worker's log with a traceback


def _product(block: Array, place: Place, vector: Array, axis: int, exact: bool) -> Array:
    part = vector[place[axis]]
    if exact:
        return stored.times(block, part, axis)
    return block @ part if axis else part @ block


def _block(block: Array, place: Place, rows: Indices, cols: Indices) -> Matrix:
    down, across = place
    rows, cols = rows[_within(rows, down)] - down.start, cols[_within(cols, across)] - across.start
    return stored.block(block, rows, cols)


def _within(moves: Indices, span: slice) -> slice:
    """Where, among the increasing `moves`, those in the span stand."""
    return slice(*np.searchsorted(moves, [span.start, span.stop]))
