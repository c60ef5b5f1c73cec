"""The example files that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel holds them inside the package; a checkout, beside it.
FOLDER = _PACKAGE / "games" if (_PACKAGE / "games").is_dir() else _PACKAGE.parent / "games"


def bundled_games() -> dict[str, str]:
    """The name of each bundled game, and the description on its first line."""
    return {
        path.stem: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for path in sorted(FOLDER.glob("*.csv"), key=lambda path: path.stem)
    }


def bundled_files() -> dict[str, Path]:
    """Every bundled file by name: the games, and the examples of the other commands."""
    return {path.stem: path for path in FOLDER.rglob("*.csv")}
