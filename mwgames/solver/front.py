"""The front door: check the options, run the method, and report in the user's terms."""

from typing import Any

import numpy as np

from mwgames.core.arrays import uniform
from mwgames.core.certificate import certify
from mwgames.core.game import as_game
from mwgames.core.referee import Budget, Progress, Referee
from mwgames.core.solution import Bounds, Solution
from mwgames.solver.learn import learn
from mwgames.solver.methods import Match


def solve(
    game: Any,
    method: str = "auto",
    *,
    tol: float | None = None,
    rounds: int | None = None,
    time_limit: float | None = None,
    eta: float | None = None,
    loss: bool = False,
    progress: Progress | None = None,
) -> Solution:
    """Find x and y that solve max_x min_y xᵀAy, with bounds that prove how nearly they do."""
    from scipy.optimize import linprog

    game = as_game(game)
    A = -game.dense() if loss else game.dense()
    (m, n), spread = A.shape, float(np.ptp(A))
    share = 1e-9 if method in ("auto", "lp") else 1e-2
    referee = Referee(
        lambda x, y: certify(A, x / x.sum(), y / y.sum()),
        lambda _: share * spread,
        Budget(tol, rounds, time_limit),
        progress,
    )
    with referee.running():
        referee.phase = method
        if method in ("auto", "lp"):
            B = (A - A.min()) / (spread or 1) + 1
            lp = linprog(np.ones(m), -B.T, -np.ones(n))
            referee.submit(np.maximum(lp.x, 0), np.maximum(-lp.ineqlin.marginals, 0))
        else:
            match = Match(method, (m, n), spread, rounds, eta)
            learn(match.rounds(A, uniform(m), uniform(n)), referee)
    fields = Bounds.fields_from(referee)
    if loss:
        fields["lower"], fields["upper"] = -fields["upper"], -fields["lower"]
        fields["trace"] = [p._replace(lower=-p.upper, upper=-p.lower) for p in fields["trace"]]
    if method not in ('auto', 'lp') and match.gap_bound(1) is not None:
        fields['gap_bounds'] = tuple(match.gap_bound(p.round) for p in referee.trace)
    return Solution(
        **fields,
        row_strategy=referee.best.x,
        col_strategy=referee.best.y,
        row_labels=game.row_labels,
        col_labels=game.col_labels,
        method=method,
        loss=loss,
    )
