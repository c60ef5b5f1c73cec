"""GraphML, and the TNTP files of transport research."""

import io
import re
import warnings
from collections.abc import Iterator

import numpy as np

from mwgames.core.network import Network, as_network
from mwgames.errors import InputError
from mwgames.readers.source import damage_reported

_TNTP_COLUMNS = ["init_node", "term_node", "capacity", "length", "free_flow_time"]


def read_graphml(name: str, data: bytes, length: str) -> Network:
    from networkx import read_graphml as parse

    data = re.sub(rb"^\s*<\?xml[^>]*>", b"", data)  # it is UTF-8 by now, whatever it declares
    with damage_reported(name, "GraphML file"), warnings.catch_warnings(action="ignore"):
        graph = parse(io.BytesIO(data))
    network = as_network(graph, "length", length)
    if any("capacity" in data for *_, data in graph.edges(data=True)):
        network.capacity = as_network(graph, "capacity").capacity
    network.keys = None
    return network


def read_tntp_network(name: str, text: str, length: str) -> Network:
    """Metadata in angle brackets, a header after ~, and one link a line."""
    headers = re.findall(r"(?im)^\s*~\s*(.*\blength\b.*)", text)
    names = _TNTP_COLUMNS
    if headers:
        cells = headers[-1].casefold().split("\t" if "\t" in headers[-1].strip() else None)
        cells = ["_".join(cell.split("(")[0].split()) for cell in cells if cell.strip("; \r")]
        names = cells if "\t" in headers[-1].strip() or "node" not in cells else names
    wanted = "_".join(length.casefold().split())
    if wanted not in names:
        raise InputError(f"{name} has no column named {length!r}, only {', '.join(names)}.")
    columns = [names.index(wanted), names.index("capacity") if "capacity" in names else 2]
    ends, values = [], []
    for at, line in _tntp_lines(text):
        cells = line.replace(";", " ").split()
        try:
            ends.append((int(cells[0]), int(cells[1])))
            values.append([float(cells[k]) for k in columns])
        except (ValueError, IndexError):
            raise InputError(
                f"{name}, line {at}: expected a link: two node numbers, a capacity and a length."
            ) from None
    promised = _metadata(text, "NUMBER OF LINKS")
    if not ends or promised not in (None, len(ends)):
        raise InputError(
            f"{name} holds {len(ends):,} links, and its <NUMBER OF LINKS> is {promised}."
        )
    nodes, numbered = np.unique(ends, return_inverse=True)
    tail, head = numbered.reshape(-1, 2).T
    zones = np.flatnonzero(nodes < (_metadata(text, "FIRST THRU NODE") or 0)).tolist()
    lengths, capacities = np.array(values).T
    network = Network([str(node) for node in nodes], tail, head, lengths, capacities, zones=zones)
    if zones:
        network.notes = ["no route passes through a node below <FIRST THRU NODE>"]
    return network


def read_tntp_trips(name: str, text: str) -> list[tuple[str, str, float, int]]:
    """(origin, destination, demand, line) from `Origin k` blocks of `destination : demand;`."""
    trips, origin = [], None
    for at, line in _tntp_lines(text):
        try:
            if start := re.match(r"(?i)origin\s*(\d+)", line):
                origin, line = str(int(start[1])), line[start.end() :]
            for entry in filter(str.strip, line.split(";")):
                destination, demand = entry.split(":")
                if origin is None:
                    raise ValueError
                if float(demand):
                    trips.append((origin, str(int(destination)), float(demand), at))
        except ValueError:
            raise InputError(
                f"{name}, line {at}: expected `Origin 1`, or trips such as `2 : 100.0;` below it."
            ) from None
    return trips


def _tntp_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that are not blank, metadata or comments."""
    for at, line in enumerate(text.splitlines(), 1):
        if line.strip("; \t") and not line.lstrip().startswith(("<", "~")):
            yield at, line.strip()


def _metadata(text: str, key: str) -> int | None:
    found = re.search(rf"(?i)<{key}>[ \t]*(\d{{1,15}})", text)
    return int(found[1]) if found else None
