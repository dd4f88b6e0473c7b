"""The flow of an analysis, and what an engine must do for it."""

from pathlib import Path
from typing import Any, NamedTuple, Protocol

import polars as pl

from plaudit.errors import InputError
from plaudit.insights.periods import choose_periods
from plaudit.insights.tally import Tally
from plaudit.pipeline.annotate import Annotator, Fitted
from plaudit.pipeline.census import find_place
from plaudit.pipeline.counting import tally_of
from plaudit.pipeline.fit import fit
from plaudit.pipeline.row_tables import Tables, row_tables
from plaudit.pipeline.settings import Settings
from plaudit.pipeline.summary import Results, summarise


class Census(NamedTuple):
    """What the first pass finds."""

    rows: int
    sample: pl.DataFrame
    places: pl.DataFrame  # each distinct entity and entity_name


class Engine(Protocol):
    """Takes every review through the two passes."""

    def first_pass(self) -> Census:
        """Draw the sample and run the checks."""

    def days(self, place: str | None) -> pl.DataFrame:
        """Count the distinct `reviews` with text on each `date`, at one place or at all."""

    def second_pass(self, fitted: Fitted, folder: Path) -> Tally:
        """Give each batch, with its hashes and flags, to `process`; write and merge the results."""

    def describe(self) -> list[Any]:
        """What was read, and how."""


def process(reviews: pl.DataFrame, annotator: Annotator) -> tuple[Tables, Tally]:
    """All that the second pass does with one batch."""
    batch = annotator(reviews)
    return row_tables(batch, annotator.fitted), tally_of(batch, annotator.fitted)


def run(engine: Engine, settings: Settings, folder: Path) -> tuple[Results, Fitted]:
    """Analyse, leaving the row-level tables in `folder`."""
    census = engine.first_pass()
    if not census.rows:
        raise InputError("The input has no reviews. Check that the export has rows.")
    if census.sample.is_empty():
        raise InputError("No review has any text. Name the column with --text (text= in Python).")
    focus = None if settings.focus is None else find_place(census.places, settings.focus)
    periods = choose_periods(engine.days(focus), settings.since, settings.until)
    fitted, sample = fit(census.sample, settings, periods, focus)
    tally = engine.second_pass(fitted, folder)
    settings.progress("Working out the findings")
    return summarise(tally, fitted, sample, engine.describe()), fitted
