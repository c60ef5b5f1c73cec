"""`mwgames rank`: a leaderboard by equilibrium."""

from pathlib import Path
from typing import Annotated

import typer

from mwgames.cli.reading import with_reading_options
from mwgames.cli.shared import Json, check_outputs, exit_for, option, print_json, progress_line
from mwgames.errors import InputError, require_count
from mwgames.readers.options import ReadOptions


@with_reading_options
def rank(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A table of match-ups, a log of matches, or - for standard input."
        ),
    ],
    tasks: Annotated[
        bool, typer.Option("--tasks", help="Rows are agents, and columns their scores on tasks.")
    ] = False,
    transpose: Annotated[
        bool, typer.Option("--transpose", help="Cells belong to the columns' players or agents.")
    ] = False,
    form: Annotated[
        str | None, option("margins|1|10|100", "What cells are: margins, or wins out of so many.")
    ] = None,
    missing: Annotated[
        str, option("fit|even", "Pairs that never met: estimate them, or call them level.")
    ] = "fit",
    shrink: Annotated[
        float | None, option("MATCHES", "In a log, the fit's weight in each pair.  [default: 4]")
    ] = None,
    players: Annotated[
        tuple[str, str] | None, option("COLUMN COLUMN", "Where a log has the two players.")
    ] = None,
    winner: Annotated[str | None, option("COLUMN", "Where a log has the winner.")] = None,
    bootstrap: Annotated[
        int | None, option("N", "Add intervals from N resamples of a log.")
    ] = None,
    seed: Annotated[int, option("N", "Seed of the resamples.")] = 0,
    top: Annotated[int, option("N", "Players to list; 0 lists all.")] = 60,
    plot: Annotated[Path | None, option("FILE", "Draw the match-ups: .png, .svg or .pdf.")] = None,
    output: Annotated[Path | None, option("FILE", "Save the whole leaderboard as CSV.")] = None,
    json: Json = False,
    *,
    reading: ReadOptions,
) -> None:
    """Rank players, decks or models by equilibrium.

    Each player gets its probability in the maximum-entropy equilibrium, and a rating: its expected
    margin against that mixture. Unlike an average or Elo, neither moves when a weak player is
    entered many times.

    \b
    Examples:
      mwgames rank decks
      mwgames rank arena --bootstrap 200 --plot arena.png
      mwgames rank agent-scores --tasks --output leaderboard.csv
    """
    from mwgames.analysis import ranking as analysis
    from mwgames.files import write_csv
    from mwgames.readers.grid import Grid
    from mwgames.readers.results import read_results
    from mwgames.report.ranking import ranking_json, ranking_report, ranking_rows
    from mwgames.report.terminal import show, show_notes

    require_count("--top", top, least=0)
    check_outputs([file], output, plot=plot)
    results = read_results(file, reading, tasks, players, winner)
    if transpose:
        if not isinstance(results, Grid):
            raise InputError("--transpose is for tables, and this is a log of matches.")
        results = results.transposed()
    with progress_line() as progress:
        ranking = analysis.rank(
            results,
            tasks=tasks,
            form=form,
            missing=missing,
            shrink=shrink,
            bootstrap=bootstrap,
            seed=seed,
            progress=progress,
        )
    show_notes(ranking.notes)
    if output:
        write_csv(output, ranking_rows(ranking))
    if plot:
        from mwgames.report.figures import save_figure
        from mwgames.report.ranking_figure import ranking_figure

        save_figure(ranking_figure(ranking), plot)
    if json:
        print_json(ranking_json(ranking))
    else:
        show(ranking_report(ranking, top))
    exit_for(ranking)
