"""From a rough answer to a precise one: solve the sub-game of the moves in play, admit the moves
that do better against its answer, and repeat.
"""

import math
from contextlib import suppress
from fractions import Fraction
from functools import partial

import numpy as np

from mwgames.core.arrays import Matrix
from mwgames.core.certificate import Certificate
from mwgames.core.payoffs.base import Payoffs
from mwgames.core.referee import Referee
from mwgames.solver.auto import costs
from mwgames.solver.auto.moves import Moves, Position
from mwgames.solver.auto.simplex import Simplex, Vertex
from mwgames.solver.judging import strict_tolerance

_DUST = 1e-14  # a probability this small is nearly always the rounding error of a zero
_RETRIES = 6
_EXACT_CELLS = 40_000


def finish(
    payoffs: Payoffs,
    start: Position,
    referee: Referee,
    tentative: bool = False,
    newton_first: bool = False,
) -> None:
    """Returns only if the tolerance is out of reach, or the sub-game outgrows its room.

    A `tentative` finish also gives up once it is clear that more than a few moves matter.
    """
    simplex = Simplex(payoffs, referee)
    moves = _widened(Moves.played(start), start, 0.15, payoffs.room)
    if moves.cells > payoffs.room:
        return
    # Pivot for as long as an interior-point run would take. If that is not enough, make one.
    patience = 100 + int(costs.newton(*moves.shape) / costs.pivot(*moves.shape))
    vertex = None if newton_first else simplex.solve(moves, start, rough=True, most=patience)
    if not vertex:
        start = _newton(payoffs, moves, start, referee)
        moves = _widened(Moves.played(start), start, 0.15, payoffs.room)
        vertex = simplex.solve(moves, start)

    retries = 0
    while retries < _RETRIES:
        if vertex:
            start = _submit(vertex, referee)
        elif retries:  # pivots lost their way twice, so find them a better start
            start = _newton(payoffs, moves, start, referee)
        if vertex and not moves.include(Moves.within(start, gaps=0)):
            moves = _widened(moves, start, 0.3, payoffs.room)
            growing = np.count_nonzero(start.x) > 50 or 5 * moves.cells > payoffs.room
            if moves.cells > payoffs.room or (tentative and growing):
                return
            vertex = simplex.solve(moves, start, careful=retries > 0)
        else:  # no outsider is to blame, so rounding is: build the tableau afresh, with more care
            vertex, retries = simplex.solve(moves, start, careful=True), retries + 1

    _submit(vertex or (start.x, start.y), referee)
    # A tolerance below the rounding error of the certificate itself is past all help.
    rounding = strict_tolerance(payoffs, referee.best, share=0)
    if math.prod(payoffs.shape) <= _EXACT_CELLS and referee.best.gap > rounding:
        _exact(payoffs.whole(), referee)


def _widened(moves: Moves, start: Position, share: float, room: int) -> Moves:
    share = min(share, max(0.0, (room / moves.cells) ** 0.5 - 1.05))
    return moves.widened(start, share, more=25 if room > 3000 else room)


def _submit(vertex: Vertex, referee: Referee) -> Certificate:
    if any(side[side > 0].min(initial=1) < _DUST for side in vertex):
        referee.submit(*(np.where(side > _DUST, side, 0) for side in vertex))
    return referee.submit(*vertex)


def _newton(payoffs: Payoffs, moves: Moves, start: Position, referee: Referee) -> Certificate:
    from mwgames.solver.auto.newton import newton_steps  # SciPy takes a while to import

    referee.count()
    referee.phase, latest = "interior point", (start.x, start.y)
    for x, y, gap in newton_steps(payoffs.block(*moves.indices), *moves.restrict(*latest)):
        latest = moves.extend(x, y)
        referee.pending = partial(moves.extend, x, y)
        if gap <= (referee.budget.tol or 0):
            referee.submit(*latest)
        referee.count()
    return referee.submit(*latest)


def _exact(payoffs: Matrix, referee: Referee) -> None:
    from mwgames.solver.exact_pivoting import equilibrium
    from mwgames.solver.exact_tableau import TooHard

    referee.count()
    referee.phase = "exact pivoting"
    cells = [[Fraction(cell) for cell in row] for row in payoffs.tolist()]
    guess = (np.flatnonzero(strategy).tolist() for strategy in (referee.best.x, referee.best.y))
    with suppress(TooHard):
        _, x, y = equilibrium(cells, *guess)
        referee.submit(np.array(x, dtype=float), np.array(y, dtype=float))
