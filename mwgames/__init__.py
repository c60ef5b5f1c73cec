"""Zero-sum games by multiplicative weights, with bounds that prove every answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mwgames.core.game import Game as Game
    from mwgames.core.solution import Solution as Solution
    from mwgames.errors import InputError as InputError
    from mwgames.readers import load as load
    from mwgames.solver.front import solve as solve
    from mwgames.solver.comparison import compare_with_lp as compare_with_lp
    from mwgames.solver.stepping import play as play

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Game": "core.game",
    "InputError": "errors",
    "Solution": "core.solution",
    "compare_with_lp": "solver.comparison",
    "load": "readers",
    "play": "solver.stepping",
    "solve": "solver.front",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mwgames' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"mwgames.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
