"""plaudit analyze"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from plaudit.cli import options
from plaudit.cli.console import note, print_json, progress, say


def command(
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", help="The result folder.")] = Path(
        "plaudit-results"
    ),
    text: options.Text = None,
    title: options.Title = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    date: options.Date = None,
    date_order: options.DateOrder = None,
    entity: options.Entity = None,
    aspects: Annotated[
        str | None, Option(help="hotel, restaurant, product, app or a TOML file.")
    ] = None,
    model: options.Model = None,
    like: Annotated[
        Path | None, Option(help="Reuse this earlier result's model, aspects and topics.")
    ] = None,
    focus: Annotated[str | None, Option(help="Write the report for this one place.")] = None,
    by: Annotated[str | None, Option(help="Compare the values of this column.")] = None,
    since: Annotated[
        str | None, Option(help="First day of the findings, such as 2024-03-15.")
    ] = None,
    until: Annotated[str | None, Option(help="Last day of the findings.")] = None,
    keep: Annotated[
        list[str] | None, Option(help="Carry this column into reviews.parquet; may be repeated.")
    ] = None,
    no_adapt: Annotated[bool, Option("--no-adapt", help="Do not learn from the stars.")] = False,
    engine: options.Engine = "local",
    as_json: options.Json = False,
) -> None:
    """Find what to fix first, and write the report and its tables.

    Example: plaudit analyze reviews.csv -o results
    """
    given = dict(locals())
    run(given.pop("inputs"), **given)


def run(source: Any, *, output: Path, as_json: bool = False, **settings: Any) -> None:
    """Analyse with progress, and print the top findings."""
    from plaudit.pipeline.analysis import analyze
    from plaudit.report import terminal

    with progress() as step:
        summary = analyze(source, output=output, progress=step, **settings).summary
    if as_json:
        print_json(summary)
        return
    for line in terminal.what_was_read(summary):
        note(line)
    for line in terminal.top_findings(summary):
        say(line)
    say(f"\nReport: {output / 'report.html'}")
