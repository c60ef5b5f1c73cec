"""Matrix Market: a banner, comments, the size, then columns of values or `row column value`."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from mwgames.core.arrays import Indices, Matrix
from mwgames.core.game import Game
from mwgames.errors import InputError
from mwgames.readers.labelled import exact_payoff
from mwgames.readers.limits import check_cells, check_sparse
from mwgames.readers.numbers import complaint, exact, is_plain
from mwgames.readers.scan import plain_numbers

_BANNER = re.compile(
    r"%+matrixmarket\s+matrix\s+(array|coordinate)\s+(real|double|(?:unsigned-)?integer|pattern)"
    r"\s+(general|symmetric|skew-symmetric)"
)
_MIRROR = {"general": 0, "symmetric": 1, "skew-symmetric": -1}


def read_matrix_market(name: str, data: bytes) -> Game:
    lines = data.decode().strip().split("\n")
    banner = _BANNER.fullmatch(lines[0].strip().lower())
    if not banner:
        raise InputError(f"{name}, line 1: expected a real matrix, not {lines[0][:80]!r}.")
    listed, pattern, mirror = banner[1] == "coordinate", banner[2] == "pattern", _MIRROR[banner[3]]
    size_at, *numbered = [i for i, line in enumerate(lines) if line.lstrip()[:1] not in "%"] or [0]
    size = lines[size_at].split()
    if len(size) != 2 + listed or not all(re.fullmatch("[0-9]{1,30}", part) for part in size):
        raise InputError(f"{name}, line {size_at + 1}: expected the numbers of rows and columns.")
    m, n = int(size[0]), int(size[1])
    count = int(size[2]) if listed else m * (m + mirror) // 2 if mirror else m * n
    check_sparse(name, m, n, count) if listed else check_cells(name, m, n)
    if mirror and m != n:
        raise InputError(f"{name} is declared {banner[3]}, but {m} × {n} is not square.")
    if len(numbered) != count:
        raise InputError(f"{name} declares {count:,} entries but holds {len(numbered):,}.")
    entries = _entries(name, lines, numbered, 2 * listed + (not (pattern and listed)))
    if listed:
        i, j = _positions(name, entries, numbered, (m, n), mirror)
    else:  # column after column; of a mirrored matrix, the lower triangle
        j, i = np.triu_indices(n, mirror < 0) if mirror else np.divmod(np.arange(count), m)

    def spread(table: np.ndarray, values: Any) -> np.ndarray:
        if mirror:
            table[j, i] = mirror * values
        table[i, j] = values
        return table

    def typed() -> list[list[Fraction]]:
        cells = ("1" if pattern else lines[k].split()[-1] for k in numbered)
        values = np.array([exact_payoff(cell, ".", Fraction()) for cell in cells], object)
        return spread(np.full((m, n), Fraction(), object), values).tolist()

    values = np.ones(count) if pattern else entries[:, -1].astype(float)
    if not listed:
        return Game(spread(np.zeros((m, n)), values), typed=typed)
    from scipy import sparse

    matrix = sparse.csr_array((values, (i, j)), shape=(m, n))
    if mirror:
        matrix += mirror * sparse.csr_array((values * (i != j), (j, i)), shape=(m, n))
    return Game(matrix, typed=typed)


def _entries(name: str, lines: list[str], numbered: list[int], width: int) -> Matrix:
    block = plain_numbers([lines[k] for k in numbered], " ", ".") if numbered else None
    if block is not None and block.shape[1] == width:
        return block
    for k in numbered:
        cells = lines[k].split()
        if len(cells) != width:
            raise InputError(f"{name}, line {k + 1}: expected {width} numbers, not {len(cells)}.")
        for cell in cells:
            if not is_plain(cell) or exact(cell) is None:
                raise InputError(f"{name}, line {k + 1}: {complaint(cell)}")
    return np.array([lines[k].split() for k in numbered], float).reshape(-1, width)


def _positions(
    name: str, entries: Matrix, numbered: list[int], shape: tuple[int, int], mirror: int
) -> tuple[Indices, Indices]:
    """Each entry's row and column, from zero. None may lie outside or be given twice."""
    indices = entries[:, :2]
    outside = ((indices < 1) | (indices > shape) | (indices % 1 != 0)).any(axis=1)
    if outside.any():
        raise InputError(
            f"{name}, line {numbered[outside.argmax()] + 1}: there is no such cell in a matrix of "
            f"{shape[0]} × {shape[1]}, whose rows and columns count from 1."
        )
    i, j = indices.T.astype(np.intp) - 1
    cells = np.maximum(i, j) * shape[1] + np.minimum(i, j) if mirror else i * shape[1] + j
    order = np.argsort(cells, kind="stable")
    if len(again := np.flatnonzero(np.diff(cells[order]) == 0)):
        first, second = (numbered[order[k]] + 1 for k in (again[0], again[0] + 1))
        raise InputError(f"{name}, line {second} repeats the cell of line {first}. Keep one.")
    return i, j
