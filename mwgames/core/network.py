"""A network: named nodes, and edges with a length and perhaps a capacity."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mwgames.core.arrays import Indices, Matrix, Vector
from mwgames.core.vectors import amounts
from mwgames.errors import InputError
from mwgames.text import counted, printable


@dataclass(eq=False, repr=False)
class Network:
    """Edge e runs from nodes[tail[e]] to nodes[head[e]]. Parallel edges are separate edges."""

    nodes: Sequence[Hashable]
    tail: Indices
    head: Indices
    length: Any = 1.0
    capacity: Any = None  # checked only where it is used
    directed: bool = True
    keys: Sequence[Hashable] | None = None  # of the edges of a networkx multigraph
    zones: Sequence[int] = ()  # nodes where a route may start or end, but not pass through
    positions: Matrix | None = None
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not len(self.tail):
            raise InputError("The network has no edges.")
        self.length = amounts(self.length, "length", self.describe, len(self.tail))

    def __repr__(self) -> str:
        kind = "directed edge" if self.directed else "undirected edge"
        return f"{counted(len(self.nodes), 'node')} and {counted(len(self.tail), kind)}"

    @cached_property
    def edges(self) -> list[tuple[Hashable, ...]]:
        """(u, v) for each edge, or (u, v, key) if the graph was a networkx multigraph."""
        ends = [[self.nodes[i] for i in end.tolist()] for end in (self.tail, self.head)]
        return list(zip(*ends, *([] if self.keys is None else [self.keys]), strict=True))

    def describe(self, edge: int) -> str:
        tail, head = (printable(self.nodes[end[edge]], 40) for end in (self.tail, self.head))
        return f"the edge from {tail} to {head}"

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {node: i for i, node in enumerate(self.nodes)}

    @cached_property
    def _numbers_by_text(self) -> dict[str, int]:
        return {str(node): i for i, node in enumerate(self.nodes)}

    def index(self, node: Any) -> int:
        """The number of a node. A file names nodes by text, so 20 finds "20"."""
        with suppress(KeyError, TypeError):
            return self._numbers[node]
        text = str(int(node) if isinstance(node, float) and node.is_integer() else node).strip()
        if text in self._numbers_by_text:
            return self._numbers_by_text[text]
        from difflib import get_close_matches

        names = list(self._numbers_by_text)
        near = [name for name in names if name.casefold() == text.casefold()]
        near = near or get_close_matches(text[:60], names[:5000], 3) or names[:3]
        listed = ", ".join(f"'{printable(name, 40)}'" for name in near[:3])
        raise InputError(f"There is no node '{printable(text, 40)}'. The nodes include {listed}.")

    def walk(self, start: int, edges: Sequence[int]) -> list[Hashable]:
        """The nodes along these edges."""
        nodes, both_ends = self.nodes, self._both_ends
        return [nodes[start]] + [nodes[start := both_ends[edge] - start] for edge in edges]

    @cached_property
    def _both_ends(self) -> list[int]:
        """Take one end of an edge from this, and the other is left."""
        return (self.tail + self.head).tolist()


def as_network(graph: Any, third: str = "length", attribute: str | None = None) -> Network:
    """A Network, a networkx graph, or a list of directed edges (u, v) or (u, v, number).

    `third` says whether the number is the length or the capacity. In a networkx graph it is the
    edge attribute of that name, or else `attribute`.
    """
    if isinstance(graph, Network):
        return graph
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph, third, attribute or third)
    expected = "The graph must be a networkx graph or a list of edges (u, v)."
    edges = _rows(graph, attribute or third, expected)
    numbers: dict[Hashable, int] = {}
    try:
        ends = np.array([[numbers.setdefault(n, len(numbers)) for n in e[:2]] for e in edges])
    except TypeError:
        raise InputError("Nodes must be numbers, text or tuples.") from None
    tail, head = ends.reshape(-1, 2).T
    given: dict[str, Any] = {third: [edge[2] if len(edge) == 3 else 1 for edge in edges]}
    return Network(list(numbers), tail, head, **given)


def _from_networkx(graph: Any, third: str, attribute: str) -> Network:
    numbers = {node: i for i, node in enumerate(graph)}
    edges = list(graph.edges(data=True, **({"keys": True} if graph.is_multigraph() else {})))
    default = graph.graph.get("edge_default", {}).get(attribute)
    values = [edge[-1].get(attribute, default) for edge in edges]
    if attribute != "length" and edges and all(value is None for value in values):
        raise InputError(f"No edge has the attribute {attribute!r}.")
    tail, head = (np.array([numbers[edge[k]] for edge in edges], np.intp) for k in (0, 1))
    network = Network(list(numbers), tail, head, directed=graph.is_directed())
    network.keys = [edge[2] for edge in edges] if graph.is_multigraph() else None
    try:
        places = [(data["x"], data["y"]) for _, data in graph.nodes(data=True)]
        network.positions = np.array(places, float)
    except (KeyError, TypeError, ValueError):
        pass  # a drawing will make up its own
    if third == "capacity":
        return replace(network, capacity=values)
    return replace(network, length=[1 if value is None else value for value in values])


class Trips(NamedTuple):
    """Distinct pairs of different nodes, by number, each with a demand above zero."""

    origin: Indices
    destination: Indices
    demand: Vector


def merged_trips(network: Network, origin: Indices, destination: Indices, demand: Any) -> Trips:
    """Add up repeated pairs, and drop the trips that go nowhere or carry nobody."""

    def describe(k: int) -> str:
        start, end = (printable(network.nodes[ends[k]], 40) for ends in (origin, destination))
        return f"the trip from {start} to {end}"

    demand = amounts(demand, "demand", describe, len(origin))
    real = (demand > 0) & (origin != destination)
    if not real.any():
        raise InputError("No trip has a demand above zero and two different ends.")
    size = len(network.nodes)
    pairs, pair = np.unique((origin * size + destination)[real], return_inverse=True)
    return Trips(pairs // size, pairs % size, np.bincount(pair, demand[real]).astype(float))


def as_trips(network: Network, trips: Any) -> Trips:
    """Rows (source, target, demand), or a mapping from (source, target) to demand."""
    if isinstance(trips, Trips):
        return trips
    if isinstance(trips, Mapping) and all(isinstance(pair, tuple) for pair in trips):
        trips = [(*pair, demand) for pair, demand in trips.items()]
    rows = _rows(trips, "demand", "Trips must be rows (source, target, demand).")
    origin, destination = (np.array([network.index(r[k]) for r in rows], np.intp) for k in (0, 1))
    return merged_trips(network, origin, destination, [r[2] if len(r) == 3 else 1 for r in rows])


def one_trip(network: Network, source: Any, target: Any) -> Trips:
    origin, destination = network.index(source), network.index(target)
    if origin == destination:
        raise InputError("The source and the target are the same node.")
    return Trips(np.array([origin]), np.array([destination]), np.ones(1))


def _rows(table: Any, third: str, expected: str) -> list[tuple]:
    """A DataFrame is read by name if it has a `source` and a `target`, and else by position."""
    if hasattr(table, "itertuples"):
        if {"source", "target"} <= set(table):
            others = [name for name in table if name not in ("source", "target")]
            table = table[["source", "target", *([third] if third in others else others)]]
        table = table.itertuples(index=False)
    try:
        found = [() if isinstance(row, str) else tuple(row) for row in table]
    except TypeError:
        raise InputError(expected) from None
    if any(len(row) not in (2, 3) for row in found):
        raise InputError(expected)
    return found
