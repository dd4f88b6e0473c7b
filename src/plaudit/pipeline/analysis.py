"""The main job: `analyze`, and the `Analysis` that it returns."""

import json
import shutil
import tempfile
import weakref
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from plaudit.errors import InputError
from plaudit.models.learnt import NOT_STORED
from plaudit.models.storage import save
from plaudit.pipeline.annotate import Fitted
from plaudit.pipeline.engine import run
from plaudit.pipeline.folder import OWN_FILES, staged
from plaudit.pipeline.local import LocalEngine
from plaudit.pipeline.settings import PathLike, check_settings
from plaudit.pipeline.summary import Results
from plaudit.pipeline.writing import spreadsheet_safe
from plaudit.report.page import render


class Analysis:
    """The result of `analyze`.

    Attributes
    ----------
    summary : dict
        Every headline figure, as in ``summary.json``.
    scorecard : polars.DataFrame
        A row a place and aspect, over all rows read.
    topics : polars.DataFrame
        A row a topic, with its words, share, mean rating and sentiment.
    reviews, sentences, mentions : polars.DataFrame
        The row-level tables, which load on first use.
    """

    def __init__(self, results: Results, folder: Path) -> None:
        self.summary, self.scorecard, self._folder = results.summary, results.scorecard, folder
        self.topics = results.topics

    def _table(self, name: str) -> pl.DataFrame:
        path = self._folder / f"{name}.parquet"
        return pl.read_parquet(
            sorted(path.glob("*.parquet")) if path.is_dir() else path, glob=False
        )

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """A row an input review, with its status, label and score."""
        return self._table("reviews")

    @cached_property
    def sentences(self) -> pl.DataFrame:
        """A row a sentence."""
        return self._table("sentences")

    @cached_property
    def mentions(self) -> pl.DataFrame:
        """A row for each clause and aspect that it speaks of."""
        return self._table("mentions")

    def save(self, folder: PathLike) -> Path:
        """Write the result folder, whole or not at all, and return its path."""
        with staged(Path(folder)) as new:
            (new / "model").mkdir()
            for name in OWN_FILES:
                source = self._folder / name
                (shutil.copytree if source.is_dir() else shutil.copyfile)(source, new / name)
        return Path(folder)


def _write(results: Results, fitted: Fitted, folder: Path, note: str | None) -> None:
    """Write all but the row-level tables."""
    summary = json.dumps(results.summary, indent=1, default=str, allow_nan=False)
    (folder / "summary.json").write_text(summary + "\n", "utf-8")
    (folder / "report.html").write_text(render(results.summary, results.places, note), "utf-8")
    (folder / "aspects.toml").write_text(fitted.aspects.to_toml(), "utf-8")
    (folder / "scorecard.csv").write_bytes(spreadsheet_safe(results.scorecard).write_csv().encode())
    (folder / "model").mkdir()
    try:
        save(fitted.learnt, folder / "model")
    except InputError:  # a classifier from another library
        save(replace(fitted.learnt, model=NOT_STORED), folder / "model")


def analyze(
    source: Any,
    *,
    output: PathLike | None = None,
    engine: str = "local",
    note: str | None = None,
    **options: Any,
) -> Analysis:
    """Find what to fix first in some reviews.

    Parameters
    ----------
    source
        A path, glob or folder, a list of them, or a pandas, polars or Arrow frame.
    output
        The result folder to write. Without it, the result waits in a temporary folder for as
        long as the `Analysis` lives, and `Analysis.save` writes it.
    engine
        ``"local"`` or ``"spark"``.
    note
        A line to show at the top of the report.
    text, title, rating, scale, date, date_order, entity, keep
        As for `plaudit.read`. Kept columns go to the reviews table.
    aspects
        ``"hotel"``, ``"restaurant"``, ``"product"``, ``"app"`` or a TOML file. By default the
        set is chosen from the text, and joined by subjects discovered there.
    model
        A fitted classifier or the path of a saved one, in place of the built-in model.
    like
        An earlier result folder, whose model, aspects and topics are used again.
    focus
        The id or name of the one place to write the report for.
    by
        A column whose values are compared, such as the type of traveller.
    since, until
        The first and last day of the findings, as dates or as ``"2024-03-15"``, ``"2024-03"`` or
        ``"2024"``. By default, the data's last 12 months if they hold 100 reviews.
    adapt, no_adapt
        Whether to learn the reviews' own vocabulary from their stars, which is the default.
    progress
        A function that is given a line of text as each step starts.

    Examples
    --------
    >>> reviews = pl.DataFrame({"text": ["Great view but a dirty room.", "Very rude staff."]})
    >>> analyze(reviews, aspects="hotel").mentions.select("aspect", "label").rows()[:2]
    [('view', 'positive'), ('cleanliness', 'negative')]
    """
    if engine not in ("local", "spark"):
        raise InputError(f"There is no engine {engine!r}. Choose local or spark.")
    settings = check_settings(**options)
    scratch = None if output is not None else tempfile.TemporaryDirectory(prefix="plaudit-")
    target = Path(scratch.name, "result") if scratch else Path(output or ".").resolve()
    with staged(target) as folder:
        if engine == "spark":
            from plaudit.pipeline.spark.engine import spark_engine

            with spark_engine(source, settings, folder.parent) as cluster:
                results, fitted = run(cluster, settings, folder)
        else:
            results, fitted = run(LocalEngine(source, settings), settings, folder)
        settings.progress("Writing the report")
        _write(results, fitted, folder, note)
    analysis = Analysis(results, target)
    if scratch:
        weakref.finalize(analysis, scratch.cleanup)
    return analysis
