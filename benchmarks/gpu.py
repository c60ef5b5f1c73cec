"""Rounds on a GPU, against the card's memory bandwidth.

python -m benchmarks.gpu [--moves N] [--bandwidth TB/S]
"""

import argparse
import importlib
import os
from collections.abc import Iterator
from functools import partial

import numpy as np

import mwgames
from benchmarks.measure import best_time, print_table
from benchmarks.peers import gap

LIBRARIES = {
    "torch": lambda torch, A: torch.as_tensor(A, device="cuda"),
    "cupy": lambda cupy, A: cupy.asarray(A),
    "jax.numpy": lambda jnp, A: jnp.asarray(A),
}


def rows(moves: int, bandwidth: float) -> Iterator[list]:
    A = np.random.default_rng(0).random((moves, moves), np.float32) * 2 - 1
    doubled = A.astype(float)
    for name, place in LIBRARIES.items():
        try:
            on_device = place(importlib.import_module(name), A)
        except ImportError:
            continue
        for method, options in (("auto", {"tol": 1e-5}), ("hedge", {"rounds": 2000})):
            run = partial(mwgames.solve, on_device, method, **options)
            seconds, solution = best_time(run, 2, 30)
            error = gap(doubled, solution.row_strategy, solution.col_strategy)
            assert abs(error - solution.gap) < 1e-12
            # The whole call is charged to the rounds: checking the cells and every certificate too.
            speed = 2 * A.nbytes * solution.rounds / seconds / 1e12
            before, last = solution.trace[-2:]  # a stretch of rounds, and one certificate
            late = (
                2 * A.nbytes * (last.round - before.round) / (last.seconds - before.seconds) / 1e12
            )
            shares = (f"{rate / bandwidth:.0%}" for rate in (speed, late))
            yield [name, method, solution.rounds, error, seconds, *shares]


if __name__ == "__main__":
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20_000)
    parser.add_argument("--bandwidth", type=float, default=3.35, help="an H100 SXM's by default")
    options = parser.parse_args()
    columns = ["Library", "Method", "Rounds", "Gap", "Seconds", "Whole call", "Last stretch"]
    print_table(columns, rows(options.moves, options.bandwidth))
