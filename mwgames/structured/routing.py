"""Self-play of the traffic game on the routes found so far.

Hedge moves the inspector's rates, and travellers shift towards their cheaper routes. After each
block of rounds, the certificate's shortest-path search adds the routes that were missing, so most
rounds need no search.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from mwgames.core.arrays import Vector
from mwgames.core.play import Average, self_play
from mwgames.core.referee import Referee
from mwgames.core.weights import exponential_weights
from mwgames.structured.paths import Routes
from mwgames.structured.traffic import Assignment, Traffic

_FLOOR = 6.0  # the least weight of an edge, in even rates
_FIRST_PACE = 0.4  # Hedge's η, times the gain of a busiest edge
_LONGEST_BLOCK = 60


def hedge_blocks(game: Traffic, referee: Referee) -> Iterator[Assignment]:
    """Play without end, and yield the travellers' average after each certified block."""
    referee.phase = "hedge"
    routes, shares = game.shortcuts, np.ones(len(game.trips.demand))
    referee.submit(game.even_rates, Assignment(routes, shares))
    inspector, pace = _Inspector(game), _FIRST_PACE
    random, probe = np.random.default_rng(0), np.zeros(len(game.fine))
    for block in count(1):
        payoffs = _KnownRoutes(game, routes)
        gains = payoffs @ shares
        inspector.rate = pace * game.patrols / game.busiest(gains)
        # The two steps are stable together while their product times the coupling is near 1.
        probe = probe + 0.1 * random.normal(size=len(probe)) / np.sqrt(len(probe))
        coupling, probe = payoffs.coupling(inspector.weights, probe)
        rate = 1.15 / (inspector.rate * coupling) if coupling else 0.0
        travellers = _Travellers(routes, shares, rate * payoffs.stride)

        inspector.observe(gains)
        play, average = self_play(payoffs, inspector, travellers, alternate=True), Average(power=1)
        for _ in range(min(8 + block, _LONGEST_BLOCK) if coupling else 1):
            referee.count()
            played = next(play)
            average.add(played)
            if referee.spent:
                break
        inspector.take_back(played.x)
        rates, usual = average.strategies
        proof = referee.submit(rates, Assignment(routes, usual))
        yield Assignment(routes, usual)

        # Speed up whichever side has the larger part of the gap to close.
        paid = proof.x @ proof.row_payoffs
        if coupling and proof.guaranteed < paid < proof.conceded:
            lag = (proof.conceded - paid) / (paid - proof.guaranteed)
            pace = float(np.clip(pace * np.clip(lag, 0.25, 4) ** 0.25, 0.02, 100))
        shares = travellers.strategy
        kept = np.flatnonzero((shares > 0) | (usual > min(0.01, proof.gap / proof.upper)))
        if len(shares) < len(game.fine):  # too few routes to be worth forgetting
            kept = np.arange(len(shares))
        routes = routes.only(kept).joined(game.shortcuts)
        shares = np.concatenate([shares[kept], np.zeros(len(game.shortcuts.trip))])


class _KnownRoutes:
    """`rates @ payoffs` is the cost of each route, and `payoffs @ shares` each edge's fines."""

    __array_ufunc__ = None

    def __init__(self, game: Traffic, routes: Routes):
        self._fine, self._trip = game.fine, routes.trip
        self._edges, self._crossings = routes.edges, routes.edges.T
        self._length = routes.edges @ game.length
        self._demand = game.trips.demand[routes.trip]
        self._choices = np.bincount(routes.trip)
        self.stride = 1 / self._trip_mean(np.diff(routes.edges.indptr))  # long trips sway more

    def __rmatmul__(self, rates: Vector) -> Vector:
        return self._length + self._edges @ (self._fine * rates)

    def __matmul__(self, shares: Vector) -> Vector:
        return self._fine * (self._crossings @ (self._demand * shares))

    def _trip_mean(self, values: Vector) -> Vector:
        return (np.bincount(self._trip, values) / self._choices)[self._trip]

    def coupling(self, weights: Vector, probe: Vector) -> tuple[float, Vector]:
        """How strongly a nudge to the rates comes back as a change of gains: a power iteration."""
        root, size = np.sqrt(weights), 0.0
        for _ in range(3):
            costs = self._edges @ (self._fine * root * probe / np.linalg.norm(probe))
            echo = root * (self @ (self.stride * (costs - self._trip_mean(costs))))
            if not (size := float(np.linalg.norm(echo))):
                break
            probe = echo / size
        return size, probe


class _Inspector:
    """Optimistic Hedge on weights held between a floor and the floor plus one.

    A rate is its weight less the floor. So idle edges have a rate of exactly zero, and yet one that
    travellers start to crowd is back within a round or two.
    """

    def __init__(self, game: Traffic):
        self.strategy, self.rate = game.even_rates, 0.0
        self._floor = _FLOOR * game.even_rates
        self._total = game.patrols + self._floor.sum()
        self._seen: list[Vector] = []

    @property
    def weights(self) -> Vector:
        return self.strategy + self._floor

    def observe(self, gains: Vector) -> None:
        self._seen = [*self._seen[-1:], gains]
        weights, forecast = self.weights, 2 * gains - self._seen[0]
        step = np.clip(self.rate * (forecast - weights @ forecast / self._total), -100, 100)
        self.strategy = self._fitted(weights * exponential_weights(step)) - self._floor

    def take_back(self, strategy: Vector) -> None:
        """Undo the last step, which the next block takes at its own rate."""
        self.strategy, self._seen = strategy, []

    def _fitted(self, weights: Vector) -> Vector:
        """Scale the weights until, held in their range, they have the right total."""
        scale, low, high = self._total / weights.sum(), 0.0, np.inf
        for _ in range(200):
            held = np.clip(scale * weights, self._floor, self._floor + 1)
            excess = held.sum() - self._total
            if abs(excess) <= 1e-13 * self._total:
                break
            low, high = (low, scale) if excess > 0 else (scale, high)
            slope = weights @ (held == scale * weights)
            newton = scale - excess / slope if slope else np.nan
            scale = newton if low < newton < high else min((low + high) / 2, 8 * scale)
        return held


class _Travellers:
    """Each trip takes a gradient step on its shares, and returns to the nearest that sum to 1."""

    def __init__(self, routes: Routes, shares: Vector, rates: Vector):
        self.strategy, self._trip, self._rates = shares, routes.trip, rates

    def observe(self, gains: Vector) -> None:
        trip, shares = self._trip, self.strategy
        advantage = gains - np.bincount(trip, shares * gains)[trip]
        target = shares + np.clip(self._rates * advantage, -1e6, 1e6)
        used = shares > 0
        for _ in range(100):  # Newton's method on each trip's threshold, which ends exactly
            threshold = (np.bincount(trip, target * used) - 1) / np.bincount(trip, used)
            shares = target - threshold[trip]
            used, before = shares > 1e-12, used
            if np.array_equal(used, before):
                break
        self.strategy = shares * used
