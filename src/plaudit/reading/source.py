"""A source of reviews: any number of inputs, read as one table in batches."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import polars as pl

from plaudit.errors import InputError
from plaudit.reading.formats import blamed_on
from plaudit.reading.inputs import open_tables
from plaudit.reading.layout import SCHEMA, kept_name, listed
from plaudit.reading.names import meaning
from plaudit.reading.survey import Part, review_chunks, survey
from plaudit.reading.table import FILE, ROW, Chunks, conform, own_columns, stack
from plaudit.text.threads import in_parallel


class Source:
    """Reviews that can be read any number of times. `open_source` makes one.

    Attributes
    ----------
    parts
        Each file, sheet or frame, with its ``path``, ``format`` and ``layout``.
    schema
        The columns and types of every batch.
    counts
        For each part, what befell its rows and cells in the last whole pass.
    """

    def __init__(self, parts: list[Part], keep: Sequence[str], notes: list[str]) -> None:
        self.parts = parts
        self.schema = pl.Schema({**SCHEMA, **_kept_types(parts, keep)})
        self._notes = notes
        self.counts: list[Counter[str]] = [Counter() for _ in parts]

    def batches(self) -> Chunks:
        """Yield review frames in file order, of at most 16,000 rows or about 8 MB of text."""
        tallies: list[Counter[str]] = [Counter() for _ in self.parts]
        done = 0
        for part, counts in zip(self.parts, tallies, strict=True):
            for batch in self.part_batches(part, counts):
                yield batch.with_columns(review=pl.int_range(done, done + batch.height))
                done += batch.height
        self.counts = tallies

    def part_batches(self, part: Part, counts: Counter[str]) -> Chunks:
        """One part's review frames, with ``review`` still null. What befalls cells is counted."""

        def laid_out(raw: pl.DataFrame) -> tuple[pl.DataFrame, Counter[str]]:
            events: Counter[str] = Counter()
            check_late_columns(part, raw)
            reviews = part.layout.apply(raw, events).with_columns(
                source_file=raw[FILE] if FILE in raw else pl.lit(part.table.name),
                source_row=raw[ROW],
            )
            return pl.DataFrame(conform(reviews, self.schema)), events

        with blamed_on(part.table.name):
            chunks = review_chunks(part.table, part.layout.columns, counts)
            for reviews, events in in_parallel(laid_out, filter(len, chunks)):
                counts.update(events)
                yield reviews

    def describe(self) -> list[dict[str, Any]]:
        """Say, for each distinct layout, its files, its roles and what was assumed.

        Counts of skipped rows and unreadable cells come from the last whole pass of `batches`.
        """
        groups: dict[str, list[int]] = {}
        for index, part in enumerate(self.parts):
            groups.setdefault(repr(part.layout.describe()["roles"]), []).append(index)
        described: list[dict[str, Any]] = []
        for indices in groups.values():
            parts = [self.parts[index] for index in indices]
            counts = sum((self.counts[index] for index in indices), Counter())
            notes = [note for part in parts for note in (*part.table.notes, *part.layout.assumed)]
            notes += counted(counts)
            described.append(
                {
                    "files": [part.table.name for part in parts],
                    "roles": parts[0].layout.describe()["roles"],
                    "assumed": list(dict.fromkeys(notes + ([] if described else self._notes))),
                }
            )
        return described


def counted(counts: Counter[str]) -> list[str]:
    """Word the counts that reading keeps as sentences."""
    return [f"{event[0].upper()}{event[1:]}: {count:,}." for event, count in (+counts).items()]


def _kept_types(parts: Sequence[Part], keep: Sequence[str]) -> pl.Schema:
    """Find one type for each kept column that suits all the inputs."""
    aliases = {kept_name(name, keep): name for name in keep}
    shapes = [
        part.layout.apply(pl.DataFrame(schema=part.table.schema()))[list(part.layout.keep)]
        for part in parts
        if part.layout.keep
    ]
    schema = stack([pl.DataFrame(), *shapes]).schema
    for alias, name in aliases.items():
        if alias not in schema:
            found = sorted({column for part in parts for column in part.sampled})
            raise InputError(f"There is no column {name!r} to keep; found {found[:40]}.")
    return pl.Schema({alias: schema[alias] for alias in aliases})


def check_late_columns(part: Part, raw: pl.DataFrame) -> None:
    """Refuse to pass over review text under a key that the sampled records did not have."""
    for name in own_columns(raw):
        roles = "review text title pros cons"
        late = name not in part.sampled and meaning(name).has(roles) and meaning(name).only(roles)
        if late and raw[name].dtype == pl.String and not part.layout.text_given:
            raise InputError(
                f"The key {name!r} first appears far into the file. "
                "Name every key that holds review text with --text and --title."
            )


def open_source(source: Any, **options: Any) -> Source:
    """Open reviews for reading in batches. The arguments are those of `read`."""
    keep = list(dict.fromkeys(listed(options.get("keep"))))
    roles = ("text", "title", "rating", "date", "entity", "keep")
    expected = [name for role in roles for name in listed(options.get(role)) if name != "none"]
    notes: list[str] = []
    return Source(survey(open_tables(source, expected, notes), options, notes), keep, notes)


def read(
    source: Any,
    *,
    text: str | Sequence[str] | None = None,
    title: str | None = None,
    rating: str | None = None,
    scale: str | Sequence[float] | None = None,
    date: str | None = None,
    date_order: str | None = None,
    entity: str | None = None,
    keep: str | Sequence[str] | None = (),
) -> pl.DataFrame:
    """Read every review, rating-only rows and duplicates included, into one frame.

    Parameters
    ----------
    source
        A path, glob or folder, ``"-"`` for standard input, a pandas, polars or Arrow frame, or
        a list of these.
    text, title, rating, date, entity
        Column names, where detection should not choose. ``text`` takes one or several;
        ``"none"`` switches any of the others off.
    scale
        The lowest and highest rating, as ``"1-10"`` or ``(1, 10)``.
    date_order
        ``"dmy"`` or ``"mdy"``, for dates such as 01/02/2024.
    keep
        Columns to carry over unchanged. One whose name is taken gets the prefix ``source_``.

    Returns
    -------
    polars.DataFrame
        ``review``, ``source_file``, ``source_row``, ``source_id``, ``text``, ``rating`` (on the
        source's scale), ``stars`` (1 to 5), ``date``, ``entity``, ``entity_name``, ``author``,
        ``unreadable``, the character spans ``cons_start``, ``cons_end``, ``pros_start`` and
        ``pros_end``, then the kept columns.

    Raises
    ------
    InputError
        If the input cannot be read, or could be read in two ways. The message names the option
        that settles it.

    Examples
    --------
    >>> export = pl.DataFrame({"Liked": ["The view"], "Disliked": ["Noise"], "Score": [10]})
    >>> read(export).select("text", "stars", "cons_start").row(0)
    ('The view\\nNoise', 5.0, 9)
    """
    opened = open_source(
        source,
        text=text,
        title=title,
        rating=rating,
        scale=scale,
        date=date,
        date_order=date_order,
        entity=entity,
        keep=keep,
    )
    return pl.concat([pl.DataFrame(schema=opened.schema), *opened.batches()])
