"""The reading options that every command with a table to read takes."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from mwgames.cli.shared import option
from mwgames.readers.options import ReadOptions


def _text(metavar: str, about: str) -> Any:
    return Annotated[str | None, option(metavar, about)]


def _switch(name: str, about: str) -> Any:
    return Annotated[bool | None, typer.Option(f"--{name}/--no-{name}", help=about)]


_OPTIONS = {
    "sheet": _text("NAME", "Sheet of a workbook, or array of an .npz."),
    "header": _switch("header", "The first line names the columns."),
    "labels": _switch("labels", "The first column names the rows."),
    "fill": Annotated[float | None, typer.Option(metavar="NUMBER", help="Value of blank cells.")],
    "margins": _switch("margins", "Total, Row min and the like are not moves."),
    "long": _switch("long", "One match-up a line: row, column, payoff."),
    "payoff": _text("COLUMN", "Name or number of those lines' payoff column."),
    "separator": _text("MARK", "Between cells: comma, semicolon, tab, space, |."),
    "decimal": _text("MARK", "Decimal mark: point or comma."),
    "encoding": _text("NAME", "Text encoding, such as cp1251 or shift_jis."),
}


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options to a command, which receives them as its parameter `reading`."""

    @functools.wraps(command)
    def wrapped(**given: Any) -> None:
        reading = ReadOptions(**{name: given.pop(name) for name in _OPTIONS})
        command(**given, reading=reading)

    own = inspect.signature(command, eval_str=True).parameters
    parameters = [parameter for name, parameter in own.items() if name != "reading"] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapped
