"""Every call and command, on few and many reviews, short and long. Run it on an idle machine.

python -m benchmarks.sizes DATA [PART...]

The reviews are drawn, a sentence at a time, from app, shop and airline reviews of one rating, so
that there are as many distinct ones as are wanted.
"""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import plaudit
from benchmarks.measuring import PLAUDIT, process, run_parts, seconds, table

SHORT, LONG = 2, 12  # sentences
SIZES = (1, 1_000, 100_000, 3_000_000)
PLACES, PIECE = 500, 100_000
COMMANDS = {
    "analyze": ["-o", "{}/out"],
    "score": ["-o", "{}/out.parquet"],
    "train": ["-o", "{}/model"],
    "words": [],
    "topics": [],
    "evaluate": [],
}
STREAMING = ("analyze", "score")  # the others hold all the text, and need more than one review


@cache
def _sentences(data: Path) -> pl.DataFrame:
    reviews = pl.read_parquet(data / "service_reviews.parquet").drop_nulls(["rating", "date"])
    found = plaudit.split(reviews["text"])
    return reviews.select("rating", "date")[found["review"]].hstack(found[["text"]]).sort("rating")


def generated(data: Path, count: int, sentences: int) -> Iterator[pl.DataFrame]:
    """`count` reviews of so many sentences, in pieces."""
    pool, rng = _sentences(data), np.random.default_rng(0)
    for start in range(0, count, PIECE):
        size = min(PIECE, count - start)
        lead = pool[rng.integers(len(pool), size=size)]
        first, stop = (pool["rating"].search_sorted(lead["rating"], s) for s in ("left", "right"))
        others = (
            pool["text"][rng.integers(first, stop)].alias(str(n)) for n in range(1, sentences)
        )
        yield lead.with_columns(
            text=pl.concat_str("text", *others, separator=" "),
            review_id=np.arange(start, start + size),
            store=pl.Series(rng.integers(PLACES, size=size)).cast(pl.String),
        )


def _table(title: str, rows: dict[str, dict[int, str]]) -> None:
    cells = ([name, *(row.get(size, "") for size in SIZES)] for name, row in rows.items())
    table(title, ["", *(f"{size:,}" for size in SIZES)], cells)


def calls(data: Path) -> None:
    ways: dict[str, tuple[Callable[[Any], Any], Callable[[pl.DataFrame], Any]]] = {
        "`score`, a list": (plaudit.score, lambda rows: rows["text"].to_list()),
        "`score`, pandas": (plaudit.score, lambda rows: rows["text"].to_pandas()),
        "`score`, polars": (plaudit.score, lambda rows: rows["text"]),
        "`score_sentences`": (
            plaudit.score_sentences,
            lambda r: r["text"].str.split(". ").to_list(),
        ),
        "`split`": (plaudit.split, lambda rows: rows["text"]),
        "`read`, a frame": (plaudit.read, lambda rows: rows),
        "`analyze`, a frame": (plaudit.analyze, lambda rows: rows),
    }
    for kind, sentences, sizes in ("short", SHORT, SIZES), ("long", LONG, SIZES[:-1]):
        reviews = pl.concat(generated(data, sizes[-1], sentences))
        rows: dict[str, dict[int, str]] = {name: {} for name in ways}
        for name, (call, given) in ways.items():
            call(given(reviews[:10_000]))
            for size in sizes:
                work = partial(call, given(reviews[:size]))
                best = min(seconds(work) for _ in range(3 if size <= 1000 else 1))
                rows[name][size] = f"{best:.2g}" if best < 10 else f"{best:.0f}"
        length = reviews["text"].str.len_bytes().mean()
        _table(f"Seconds for a warm call, on {kind} reviews of {length:.0f} bytes", rows)


def commands(data: Path) -> None:
    for kind, sentences in ("short", SHORT), ("long", LONG):
        rows: dict[str, dict[int, str]] = {f"`{name}`": {} for name in COMMANDS}
        for size in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                with Path(folder, "in.csv").open("wb") as file:
                    for piece in generated(data, size, sentences):
                        piece.write_csv(file, include_header=not piece["review_id"][0])
                fits = size > 1 and (kind, size) != ("long", SIZES[-1])
                for name in COMMANDS if fits else STREAMING:
                    command = _command(name, folder)
                    wall, peak = min(process(*command) for _ in range(2 if size <= 1000 else 1))
                    memory = f" ({peak / 1024:.1f} GB)" if size == SIZES[-1] else ""
                    rows[f"`{name}`"][size] = f"{wall:.{int(wall < 20)}f}{memory}"
        _table(f"Seconds for a whole command, on a CSV file of {kind} reviews", rows)


def first_run(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        next(generated(data, 1000, SHORT)).write_csv(f"{folder}/in.csv")
        walls = [
            process(*_command(name, folder), NUMBA_CACHE_DIR=f"{folder}/{name}")[0]
            for name in COMMANDS
        ]
    table("Seconds for the first run ever, on 1,000", list(COMMANDS), [[f"{w:.0f}" for w in walls]])


def _command(name: str, folder: str) -> list[str]:
    return [*PLAUDIT, name, f"{folder}/in.csv", *(part.format(folder) for part in COMMANDS[name])]


if __name__ == "__main__":
    run_parts(calls, commands, first_run)
