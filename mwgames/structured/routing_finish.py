"""Finish a traffic game by a linear programme over the routes that play has found."""

import numpy as np

from mwgames.core.arrays import Vector
from mwgames.core.referee import Referee
from mwgames.structured.paths import Routes
from mwgames.structured.routing import hedge_blocks
from mwgames.structured.traffic import Assignment, Traffic

_ROUTES_A_BLOCK = 100  # play one more block before the finish for so many routes


def solve_traffic(game: Traffic, referee: Referee) -> None:
    """Hedge and, if it has not met the tolerance by the time an LP would be as cheap, the LP."""
    for block, (routes, _) in enumerate(hedge_blocks(game, referee)):
        if not referee.budget.fixed_rounds and block >= 30 + len(routes.trip) / _ROUTES_A_BLOCK:
            break
    referee.phase = "lp on found routes"
    while answer := _restricted_equilibrium(game, routes, referee):
        rates, shares = answer
        referee.count()
        referee.submit(rates, Assignment(routes, shares))
        if not len(game.shortcuts.trip):
            return
        routes = routes.joined(game.shortcuts)
        # The LP's rates jump about. Routes that answer steadier ones end the search much sooner.
        for trust in (0.5, 0.1):
            shares = np.pad(shares, (0, len(routes.trip) - len(shares)))
            referee.submit(trust * rates + (1 - trust) * referee.best.x, Assignment(routes, shares))
            routes = routes.joined(game.shortcuts)


def _restricted_equilibrium(
    game: Traffic, routes: Routes, referee: Referee
) -> tuple[Vector, Vector] | None:
    """Minimise distance + kλ + Σ μ over shares, where fines on edge e are at most λ + μ[e].

    kλ + Σ μ is then what the k busiest edges earn, and the multipliers are the inspector's rates.
    """
    from scipy.sparse import csr_array, diags_array, eye_array, hstack

    from mwgames.solver.lp import interruptible_linprog

    trips, size = len(game.trips.demand), len(routes.trip)
    demand, crossed = game.trips.demand[routes.trip], np.unique(routes.edges.indices)
    fines = (diags_array(game.fine) @ routes.edges.T @ diags_array(demand)).tocsr()[crossed]
    best: Assignment = referee.best.y  # type: ignore[assignment]
    unit = game.busiest(game.fine * best.loads(game.trips.demand)) / game.patrols
    columns = size + 1 + len(crossed)
    result = interruptible_linprog(
        c=np.r_[demand * (routes.edges @ game.length) / unit, game.patrols, np.ones(len(crossed))],
        A_ub=hstack([fines / unit, -np.ones((len(crossed), 1)), -eye_array(len(crossed))]),
        b_ub=np.zeros(len(crossed)),
        A_eq=csr_array((np.ones(size), (routes.trip, np.arange(size))), (trips, columns)),
        b_eq=np.ones(trips),
        method="highs-ipm",
        options={
            "time_limit": max(referee.seconds_left, 1e-3),
            "primal_feasibility_tolerance": 1e-9,
            "dual_feasibility_tolerance": 1e-9,
        },
    )
    if result.status != 0:
        referee.count()  # which names the time limit, if that was the cause
        return None
    rates = np.zeros(len(game.fine))
    rates[crossed] = -result.ineqlin.marginals
    return rates, np.maximum(result.x[:size], 0)
