"""Networks and their trips, from edge lists, GraphML and TNTP."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from mwgames.core.arrays import Indices, Vector
from mwgames.core.network import Network, Trips, merged_trips
from mwgames.errors import InputError
from mwgames.readers.decoding import to_utf8
from mwgames.readers.lines import Sheet, text_sheet
from mwgames.readers.networks_formats import read_graphml, read_tntp_network, read_tntp_trips
from mwgames.readers.options import ReadOptions
from mwgames.readers.records import Records, to_records
from mwgames.readers.source import Location, open_source
from mwgames.text import number, printable

_SOURCES = ("source", "from", "origin", "tail", "src", "start", "init_node", "from_node", "node1")
_TARGETS = ("target", "to", "destination", "head", "dst", "end", "term_node", "to_node", "node2")
_GRAPHML = re.compile(rb"\s*<(\?xml|!--|!DOCTYPE|graphml)")
_TNTP = re.compile(rb"(?im)^\s*<(NUMBER OF|END OF METADATA)")


def load_network(
    source: Location,
    *,
    undirected: bool = False,
    length: str = "length",
    exact_names: bool = False,
    **options: Any,
) -> Network:
    """Read an edge list `source,target[,length]`, perhaps with a capacity; GraphML; or TNTP.

    exact_names: accept nodes whose names differ as little as `Park` and `PARK`.
    """
    return read_network(source, ReadOptions(**options), undirected, length, exact_names)


def load_trips(source: Location, network: Network, **options: Any) -> Trips:
    """Read lines `source,target,demand`, or a TNTP trips file, between the network's nodes."""
    return read_trips(source, network, ReadOptions(**options))[0]


def read_network(
    source: Location, options: ReadOptions, undirected: bool, length: str, exact_names: bool
) -> Network:
    name, found = _open(source, options)
    if isinstance(found, Sheet):
        network = _edge_list(_records(found, options), length)
        if not exact_names:
            _refuse_near_twins(name, map(str, network.nodes))
    elif _GRAPHML.match(found):
        network = read_graphml(name, found, length)
    else:
        network = read_tntp_network(name, found.decode(), length)
    if undirected and network.directed:
        network.directed = False
        pairs = set(zip(network.tail.tolist(), network.head.tolist(), strict=True))
        if all((head, tail) in pairs for tail, head in pairs):
            twice = "every edge is listed in both directions, and now counts as two parallel edges"
            network.notes = [*network.notes, twice]
    return network


def read_trips(source: Location, network: Network, options: ReadOptions) -> tuple[Trips, list[str]]:
    """The trips, and notes on what was assumed."""
    name, found = _open(source, options)
    if not isinstance(found, Sheet):
        rows = read_tntp_trips(name, found.decode())
        ends = [[_node(network, n, f"{name}, line {row[3]}") for n in row[:2]] for row in rows]
        origin, destination = np.array(ends, np.intp).reshape(-1, 2).T
        return merged_trips(network, origin, destination, [row[2] for row in rows]), []
    records = _records(found, options)
    columns, labels, codes = _ends(records)
    numbers = np.empty(len(labels), np.intp)
    for k, code in zip(columns, codes, strict=True):
        for label, i in zip(*np.unique(code, return_index=True), strict=True):
            numbers[label] = _node(network, labels[label], records.place(int(i), k))
    others = [k for k in range(records.width) if k not in columns]
    column = records.find("demand")
    if column is None and others:
        numeric = [k for k in others if records.is_numeric(k)]
        if len(numeric) != 1:
            raise InputError(f"{name} needs a header that names one column `demand`.")
        column = numeric[0]
    notes = records.notes + ["no column holds demands, so each trip counts 1"] * (column is None)
    demand = 1.0 if column is None else _amounts(records, column, "demand")
    return merged_trips(network, numbers[codes[0]], numbers[codes[1]], demand), notes


def _open(location: Location, options: ReadOptions) -> tuple[str, Sheet | bytes]:
    """The cells of a table, or the text of a GraphML or TNTP file."""
    with open_source(location) as source:
        if source.format() == "workbook":
            from mwgames.readers.workbook import workbook_sheet

            return source.name, workbook_sheet(source, options)
        if source.format() != "text":
            raise InputError(f"{source.name} is a NumPy file. Save it as a CSV list of edges.")
        raw = source.read()
    data, notes = to_utf8(source.name, raw, options.encoding)
    if _GRAPHML.match(data) or _TNTP.search(data[:4096]) or source.suffix == ".tntp":
        return source.name, data
    sheet = text_sheet(source.name, data, options.separator)
    sheet.notes += notes
    return source.name, sheet


def _records(sheet: Sheet, options: ReadOptions) -> Records:
    """Two names that occur nowhere else may be a header or an edge. As an edge they do no harm."""
    records = to_records(sheet, options)
    named = None not in (records.find(*_SOURCES), records.find(*_TARGETS))
    if options.header is None and records.names and not named and records.width == 2:
        plain = to_records(sheet, replace(options, header=False))
        if not (plain.is_numeric(0) and plain.is_numeric(1)):
            return plain
    return records


def _ends(records: Records) -> tuple[tuple[int, int], list[str], list[Indices]]:
    """The two columns of nodes, the nodes' names, and both columns as indices into these."""
    if records.width < 2:
        raise InputError(f"{records.sheet.name} needs two columns of nodes: source and target.")
    source, target = records.find(*_SOURCES), records.find(*_TARGETS)
    if source is None or target is None:
        if records.names and not records.names[0] and len(records) == records.width - 1 > 2:
            raise InputError(
                f"{records.sheet.name} looks like a matrix. List one pair a line: source, target."
            )
        source = int(bool(records.names and not records.names[0]) and records.width > 2)
        target = source + 1
    labels, codes = records.codes(source, target)
    if "" in labels:
        for k, code in zip((source, target), codes, strict=True):
            for i in np.flatnonzero(code == labels.index(""))[:1]:
                raise InputError(f"{records.place(int(i), k)} is blank, and should name a node.")
    return (source, target), labels, codes


def _edge_list(records: Records, length: str) -> Network:
    ends, labels, (tail, head) = _ends(records)
    headerless = records.names is None and records.width > 2
    column = 2 if headerless else _named(records, length)
    if column is None and length != "length":
        raise InputError(f"{records.sheet.name} has no column named {length!r}.")
    if headerless and records.width > 3:
        raise InputError(f"{records.sheet.name} needs a header, such as source,target,length.")
    network = Network(labels, tail, head, notes=list(records.notes))
    if column is not None:
        network.length = _amounts(records, column, "length")
    if (capacity := _named(records, "capacity")) is not None:
        network.capacity = records.numbers(capacity)
    unused = [name for k, name in enumerate(records.names or ()) if k not in (*ends, capacity)]
    if column is None and any(unused):
        listed = ", ".join(filter(None, unused))
        network.notes = [*network.notes, f"lengths are 1, unless --length names one of: {listed}"]
    return network


def _refuse_near_twins(file: str, nodes: Iterable[str]) -> None:
    """A slip in one name would quietly cut the network. Short names such as a and A are meant."""
    seen: dict[str, str] = {}
    for node in nodes:
        plain = " ".join(unicodedata.normalize("NFKC", node).casefold().rstrip(".").split())
        if len(plain) > 2 and (twin := seen.setdefault(plain, node)) != node:
            raise InputError(
                f"{file} has both '{printable(twin, 40)}' and '{printable(node, 40)}'. Spell them"
                " alike or, if they are different nodes, give --exact-names."
            )


def _named(records: Records, name: str) -> int | None:
    """The column of this name, perhaps with a unit after it: `Length (km)`."""
    pattern = re.compile(re.escape(name) + r"\s*[(\[].*", re.IGNORECASE)
    return records.find(name, *filter(pattern.fullmatch, records.names or ()))


def _amounts(records: Records, column: int, name: str) -> Vector:
    values = records.numbers(column)
    if records.options.fill is not None:
        values = np.where(np.isnan(values), records.options.fill, values)
    for i in np.flatnonzero(~(values >= 0))[:1]:
        blank = np.isnan(values[i])
        fault = "blank. Fill it in, or give --fill" if blank else f"negative: {number(values[i])}"
        raise InputError(f"{records.place(int(i), column)}: the {name} is {fault}.")
    return values


def _node(network: Network, name: str, place: str) -> int:
    try:
        return network.index(name)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
