"""Adding sentiment columns to every row of a file, as `plaudit score` does."""

import os
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

import plaudit
from plaudit.errors import InputError
from plaudit.pipeline.writing import format_of, serialised, write_file
from plaudit.reading.columnar import sliced
from plaudit.reading.formats import blamed_on, live_tables
from plaudit.reading.inputs import STDIN, open_tables
from plaudit.reading.layout import listed
from plaudit.reading.source import check_late_columns, counted
from plaudit.reading.streams import arriving
from plaudit.reading.survey import Part, survey
from plaudit.reading.table import RECORD, Chunks, Table, conform, own_columns, stack
from plaudit.text.threads import in_parallel


class _Batch(NamedTuple):
    part: Part
    raw: pl.DataFrame
    rows_before: int
    taken: frozenset[str]  # the names of the input's columns, so far


class ScoredFile:
    """A file's rows, in order and unchanged, each with its sentiment. It is read once.

    ``live`` answers standard input as it arrives, instead of waiting for its end.
    """

    def __init__(
        self,
        source: str,
        *,
        text: Sequence[str] | None = None,
        title: str | None = None,
        sentences: bool = False,
        model: Any = None,
        live: bool = False,
    ) -> None:
        self._source, self._sentences, self._model = source, sentences, model
        self._notes: list[str] = []
        self._counts: Counter[str] = Counter()
        self._live = live and source == "-" and not sys.stdin.buffer.seekable()
        # Ratings and dates play no part, so doubt about them must not stop the work.
        options = {"text": text, "title": title, "rating": "none", "date": "none"}
        expected = listed(text) + listed(title)
        if self._live:
            with blamed_on(STDIN):
                self._tables = live_tables(STDIN, arriving(sys.stdin.buffer), expected)
        else:
            self._tables = open_tables(source, expected, self._notes)
        self._live = self._live and all(table.path is None for table in self._tables)
        if self._live:
            self._parts = [_live_part(table, options) for table in self._tables]
        else:
            self._parts = survey(self._tables, options, self._notes)

    @property
    def is_json(self) -> bool:
        """Whether every row came as a JSON record."""
        return all(part.format in ("json", "jsonl") for part in self._parts)

    def remarks(self) -> list[str]:
        """Say which columns were scored, and what was assumed or could not be read."""
        remarks = []
        for part in self._parts:
            names = ", ".join(repr(passage.name) for passage in part.layout.passages)
            remarks += [f"Scored the text in {names}."] * (len(part.sampled) > 1)
            remarks += [*part.table.notes, *part.layout.assumed]
        return list(dict.fromkeys([*remarks, *self._notes, *counted(self._counts)]))

    def save(self, path: Path) -> None:
        """Write the rows in the format that the extension names."""
        inputs = [self._source, *(str(table.path) for table in self._tables if table.path)]
        if any(_same_file(path, name) for name in inputs):
            raise InputError(f"{path.name!r} is the input. Name another file with -o.")
        write_file(self._frames(format_of(path)), path)

    def text(self, format: str) -> Iterator[str]:
        """Give the rows as csv or jsonl, a piece for each batch."""
        return serialised(self._frames(format), format) if self._parts else iter(())

    def _frames(self, format: str) -> Chunks:
        verbatim = self.is_json and format in ("json", "jsonl")
        # A stream cannot be read ahead for its columns, so its first rows stand for it.
        schemas = [] if self._live else [part.table.schema() for part in self._parts]
        schema = stack([pl.DataFrame(), *(pl.DataFrame(schema=s) for s in schemas)]).schema

        def batches() -> Iterator[_Batch]:
            taken, done = frozenset(schema), 0
            for part in self._parts:
                with blamed_on(part.table.name):
                    for chunk in part.table.chunks([RECORD] if verbatim else None):
                        for raw in sliced(chunk):
                            check_late_columns(part, raw)
                            taken |= {*own_columns(raw)}
                            yield _Batch(part, raw, done, taken)
                            done += raw.height

        def scored(batch: _Batch) -> tuple[pl.DataFrame, Counter[str]]:
            raw, counts = batch.raw, Counter[str]()
            with blamed_on(batch.part.table.name):
                texts = batch.part.layout.apply(raw, counts)["text"]
            if verbatim or self._live:
                rows = raw[:, [RECORD] if verbatim else own_columns(raw)]
            else:
                rows = pl.DataFrame(conform(raw, schema))
            if self._sentences:
                added = _by_sentence(texts, self._model)
                rows = rows[added["review"]]
                added = added.with_columns(pl.col("review") + batch.rows_before)
            else:
                added = plaudit.score(texts, model=self._model)
            names = {name: free_name(name, batch.taken) for name in added.columns}
            return rows.hstack(added.rename(names)), counts

        # Threads read ahead, which would hold back a stream's answers.
        each: Any = map if self._live else in_parallel
        for frame, counts in each(scored, batches()):
            self._counts.update(counts)
            yield frame


def _live_part(table: Table, options: dict[str, Any]) -> Part:
    """Judge a stream by its first rows, then put them back."""
    chunks, seen = table.chunks([RECORD]), []
    with blamed_on(table.name):
        for chunk in chunks:
            seen.append(chunk)
            if chunk.height:
                break
    (part,) = survey([replace(table, chunks=lambda _: iter(seen))], options, [])
    return replace(part, table=replace(table, chunks=lambda _: chain(seen, chunks)))


def _by_sentence(texts: pl.Series, model: Any) -> pl.DataFrame:
    """Score each sentence. A review without any keeps one row, of nulls."""
    sentences = plaudit.split(texts).cast({"review": pl.Int64}).rename({"text": "sentence"})
    documents = sentences.group_by("review", maintain_order=True).agg("sentence")["sentence"]
    scores = plaudit.score_sentences(documents.to_list(), model=model)
    reviews = pl.int_range(len(texts), eager=True).to_frame("review")
    return reviews.join(
        sentences.hstack(scores), on="review", how="left", maintain_order="left_right"
    )


def free_name(name: str, taken: Collection[str]) -> str:
    """Name an added column so that it hides none of the input's."""
    while any(other == name or other.startswith(f"{name}.") for other in taken):
        name = f"plaudit_{name}"
    return name


def _same_file(path: Path, source: str) -> bool:
    with suppress(OSError):
        status = os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).stat()
        return os.path.samestat(path.stat(), status)
    return False
