"""scipy's linear programme: the second opinion. It too only proposes."""

import math
from concurrent.futures import Future
from threading import Thread
from typing import Any

import numpy as np
from scipy.optimize import linprog

from mwgames.core.arrays import Matrix, Vector, uniform
from mwgames.core.game import Game
from mwgames.core.payoffs.base import Payoffs
from mwgames.core.payoffs.dense import Dense
from mwgames.core.referee import Budget, Progress, Referee
from mwgames.errors import InputError
from mwgames.solver.judging import AutoReferee

LP_SHARE = 1e-6  # of the swing in actual play; HiGHS works to about 1e-7
MAX_LP_CELLS = 25_000_000


def require_lp_size(shape: tuple[int, int]) -> None:
    if math.prod(shape) > MAX_LP_CELLS:
        raise InputError(
            f"The LP is limited to {MAX_LP_CELLS:,} cells. The default method has no such limit,"
            " and proves its answer without the LP."
        )


def run_lp(game: Game, payoffs: Payoffs, budget: Budget, progress: Progress | None) -> Referee:
    if budget.rounds is not None:
        raise InputError("The lp method plays no rounds. Leave out rounds, or choose a learner.")
    require_lp_size(game.shape)
    payoffs = Dense(payoffs.whole())
    referee = AutoReferee(payoffs, budget, progress, LP_SHARE)
    referee.phase = "lp"
    referee.pending = lambda: (uniform(game.shape[0]), uniform(game.shape[1]))
    centred = payoffs.matrix - np.median(payoffs.matrix)
    sizes = abs(centred[centred != 0])
    with referee.running():
        # If a few huge cells drown the others, try again on the scale of a typical one.
        for scale in (sizes.max(), np.quantile(sizes, 0.25)) if len(sizes) else (1.0,):
            answer = _equilibrium(np.clip(centred / scale, -1e7, 1e7), referee.seconds_left)
            referee.submit(*(answer or map(uniform, game.shape)))
            if referee.seconds_left <= 0:
                referee.stop("time limit")
    return referee


def _equilibrium(payoffs: Matrix, seconds: float) -> tuple[Vector, Vector] | None:
    """Maximise v subject to xᵀA ≥ v. The multipliers of these constraints are y."""
    m, n = payoffs.shape
    result = interruptible_linprog(
        c=np.r_[np.zeros(m), -1],
        A_ub=np.c_[-payoffs.T, np.ones(n)],
        b_ub=np.zeros(n),
        A_eq=[np.r_[np.ones(m), 0]],
        b_eq=[1],
        bounds=[(0, None)] * m + [(None, None)],
        options={"time_limit": max(seconds, 1e-3)},
    )
    if result.status != 0:
        return None
    return np.maximum(result.x[:m], 0) + 0.0, np.maximum(-result.ineqlin.marginals, 0) + 0.0


def interruptible_linprog(**problem: Any) -> Any:
    """Python hears Ctrl-C only between its own instructions, so HiGHS gets a thread."""
    outcome: Future = Future()

    def work() -> None:
        try:
            outcome.set_result(linprog(**problem))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=work, daemon=True).start()
    return outcome.result()
