"""Finish a Blotto game by an interior-point method on both players' layered graphs.

At an equilibrium each player has a flow f ≥ 0 and node potentials u with slack
s = u[tail] − u[head] − gain ≥ 0, and f·s = 0: she uses only longest paths. Mehrotra's
predictor-corrector drives f·s to zero. Hedge has shown how many troops each field can attract,
which keeps the graphs small; a field's cap rises if a best response breaks it.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from mwgames.core.arrays import Indices, Matrix, Vector
from mwgames.core.referee import Referee
from mwgames.structured.allocations import best_allocation
from mwgames.structured.layers import FlowPlan, Laplacian, Layers

_MOST_STEPS = 80
_TAIL = 0.02  # the chance that Hedge's average puts beyond a field's cap, before headroom


def finish(worth: Vector, referee: Referee, marginals: tuple[Matrix, Matrix]) -> None:
    """Improve on Hedge's marginals until the referee ends the run, or rounding does."""
    armies = [side.shape[1] - 1 for side in marginals]
    usual = [(np.cumsum(side, axis=1) < 1 - _TAIL).sum(axis=1) for side in marginals]
    caps = _with_headroom(np.maximum(*usual))
    while caps.sum() < max(armies):
        caps = _with_headroom(caps)
    while (wanted := _solve_within(worth, armies, caps, referee)) is not None:
        caps = np.maximum(caps + 1, _with_headroom(np.where(wanted >= caps, wanted, 0)))


def _with_headroom(troops: Indices) -> Indices:
    return troops + troops // 3 + 2


def _solve_within(
    worth: Vector, armies: list[int], caps: Indices, referee: Referee
) -> Indices | None:
    """Solve the capped game. Return the troops wanted on each field if the caps are in the way."""
    graphs = [Layers(troops, caps) for troops in armies]
    (row_field, row_troops), (col_field, col_troops) = (np.nonzero(g.allowed) for g in graphs)
    payoffs = np.sign(row_troops[:, None] - col_troops) * (row_field[:, None] == col_field)
    payoffs = payoffs * (worth / worth.max())[row_field, None]
    with suppress(np.linalg.LinAlgError):
        for plans in _central_path(payoffs, *map(_Side, graphs)):
            referee.count()
            proof = referee.submit(*plans)
            gains = proof.row_payoffs, -proof.col_payoffs
            capped_gap = sum(
                best_allocation(np.where(graph.allowed, gain, -np.inf))[0]
                for graph, gain in zip(graphs, gains, strict=True)
            )
            if proof.gap > 4 * capped_gap + 1e-13 * worth.sum():
                return np.maximum(*(best_allocation(gain)[1] for gain in gains))
    return None


class _Move(NamedTuple):
    flow: Vector
    slack: Vector
    potential: Vector


class _Side:
    """One player's flow, slack and potentials, and her part of Newton's equations."""

    def __init__(self, graph: Layers):
        self.graph = graph
        self.flow = np.concatenate(
            [np.full(e.stop - e.start, 1 / (e.stop - e.start)) for e in graph.edges_of]
        )
        self.slack = 0.3 * self.flow.mean() / self.flow
        self.potential = np.zeros(graph.nodes)

    def linearise(self, gains: Vector) -> Matrix:
        """Prepare for `move`, and return how her marginals respond to a change of her gains."""
        graph, potential = self.graph, self.potential
        self._weights = self.flow / self.slack
        self._laplacian = Laplacian(graph, self._weights)
        self._excess = graph.outflow(self.flow) - np.eye(1, graph.nodes)[0]
        self._error = potential[graph.tail] - potential[graph.head] - gains[graph.cell] - self.slack
        return self._laplacian.response

    def move(self, target: Vector | float, gains_change: Vector | None = None) -> _Move:
        """Newton's step towards a conserved flow with f·s = target."""
        graph = self.graph
        slack = self._error if gains_change is None else self._error - gains_change[graph.cell]
        flow = target / self.slack - self.flow - self._weights * slack
        potential = self._laplacian.solve(graph.outflow(flow) + self._excess)
        drop = potential[graph.tail] - potential[graph.head]
        return _Move(flow - self._weights * drop, slack + drop, potential)

    def room(self, move: _Move) -> float:
        """The longest step, up to a full one, that leaves flow and slack non-negative."""
        return -1 / min((move.flow / self.flow).min(), (move.slack / self.slack).min(), -1.0)

    def product_after(self, move: _Move, step: float) -> float:
        return float((self.flow + step * move.flow) @ (self.slack + step * move.slack))

    def advance(self, move: _Move, step: float) -> None:
        self.flow += step * move.flow
        self.slack += step * move.slack
        self.potential += step * move.potential


def _central_path(payoffs: Matrix, rows: _Side, cols: _Side) -> Iterator[tuple[FlowPlan, FlowPlan]]:
    """Both players' strategies after each step."""
    edges = len(rows.flow) + len(cols.flow)
    for _ in range(_MOST_STEPS):
        product = rows.flow @ rows.slack + cols.flow @ cols.slack
        if not product > 1e-14:
            return
        newton = _Newton(payoffs, rows, cols)
        row_move, col_move, step = newton.moves(0.0, 0.0)
        predicted = rows.product_after(row_move, step) + cols.product_after(col_move, step)
        target = (predicted / product) ** 2 * product / edges
        row_move, col_move, step = newton.moves(
            *(target - step * move.flow * move.slack for move in (row_move, col_move))
        )
        rows.advance(row_move, 0.99 * step)
        cols.advance(col_move, 0.99 * step)
        yield rows.graph.plan(rows.flow), cols.graph.plan(cols.flow)


class _Newton:
    """Each player's marginals answer the other's: Δx = x₀ + R Δy and Δy = y₀ − C Δx."""

    def __init__(self, payoffs: Matrix, rows: _Side, cols: _Side):
        self._payoffs, self._rows, self._cols = payoffs, rows, cols
        x, y = rows.graph.by_cell(rows.flow), cols.graph.by_cell(cols.flow)
        row_response = rows.linearise(payoffs @ y) @ payoffs
        col_response = cols.linearise(-x @ payoffs) @ payoffs.T
        self._system = np.block([[np.eye(len(x)), -row_response], [col_response, np.eye(len(y))]])

    def moves(
        self, row_target: Vector | float, col_target: Vector | float
    ) -> tuple[_Move, _Move, float]:
        rows, cols = self._rows, self._cols
        x0 = rows.graph.by_cell(rows.move(row_target).flow)
        y0 = cols.graph.by_cell(cols.move(col_target).flow)
        dx, dy = np.split(np.linalg.solve(self._system, np.concatenate([x0, y0])), [len(x0)])
        row_move = rows.move(row_target, self._payoffs @ dy)
        col_move = cols.move(col_target, -dx @ self._payoffs)
        return row_move, col_move, min(rows.room(row_move), cols.room(col_move))
