"""How much a file may hold. Sizes that a file declares are checked before anything is built."""

from mwgames.core.game import MAX_CELLS
from mwgames.errors import InputError

MAX_BYTES = 8_000_000_000  # of a file that is read into memory
MAX_SPARSE_MOVES = 2_000_000  # a side
MAX_DIGITS = 1_000  # characters in one number
MAX_EXPONENT = 400
MAP_ABOVE_BYTES = 256 * 2**20  # a larger .npy stays on disk
MAX_UNPACKED_BYTES = 2_000_000_000  # of a workbook
MAX_PACKING_RATIO = 300  # of a workbook that unpacks to more than FREELY_UNPACKED_BYTES
FREELY_UNPACKED_BYTES = 30_000_000


def check_cells(name: str, rows: int, cols: int) -> None:
    """Refuse a dense table that is empty or too large."""
    if min(rows, cols) < 1:
        raise InputError(f"{name} holds no payoffs: it is {rows} × {cols}.")
    if rows * cols > MAX_CELLS:
        raise InputError(
            f"{name} is {rows:,} × {cols:,}, past the limit of {MAX_CELLS:,} cells. "
            "Save a game of that size as .npy or as a sparse .npz."
        )


def check_sparse(name: str, rows: int, cols: int, stored: int) -> None:
    """Refuse a sparse matrix that is empty or too large."""
    if min(rows, cols) < 1:
        raise InputError(f"{name} holds no payoffs: it is {rows} × {cols}.")
    if max(rows, cols) > MAX_SPARSE_MOVES or stored > MAX_CELLS:
        raise InputError(
            f"{name} declares {rows:,} × {cols:,} with {stored:,} stored, past the limit of "
            f"{MAX_SPARSE_MOVES:,} moves a side and {MAX_CELLS:,} stored cells."
        )
