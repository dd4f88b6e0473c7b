"""A source of reviews, read in batches."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from plaudit.errors import InputError

_READERS: dict[str, Any] = {".parquet": pl.read_parquet, ".jsonl": pl.read_ndjson}


class Source:
    """Reviews in tidy tables with plain column names."""

    def __init__(self, source: Any, keep: Sequence[str] = (), **named: Any) -> None:
        self.keep, self.named = list(keep), named
        self.tables = [
            (Path(item).name, _READERS.get(Path(item).suffix, pl.read_csv)(item))
            if isinstance(item, str | Path)
            else ("frame", pl.DataFrame(item))
            for item in (source if isinstance(source, list | tuple) else [source])
        ]

    def _roles(self, raw: pl.DataFrame) -> dict[str, Any]:
        def find(role: str, *names: str) -> Any:
            return self.named.get(role) or next((n for n in names if n in raw.columns), None)

        text, rating = find("text", "text"), find("rating", "rating", "stars")
        if text is None:
            raise InputError(f"No review text among {raw.columns}. Name it with --text.")
        return {
            "text": [text] if isinstance(text, str) else list(text),
            "title": find("title", "title"),
            "rating": rating,
            "scale": rating and [1, 10 if (raw[rating] > 5).any() else 5],
            "date": find("date", "date"),
            "entity": find("entity", "entity", "hotel_id", "business_id", "product_id"),
            "entity_name": find("entity_name", "business_name"),
            "source_id": find("source_id", "review_id"),
        }

    def describe(self) -> list[dict[str, Any]]:
        """Say which column plays which role."""
        return [{"files": [n], "roles": self._roles(raw), "assumed": []} for n, raw in self.tables]

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield review frames in file order."""
        done = 0
        for name, raw in self.tables:
            roles = self._roles(raw)
            col = {k: pl.col(v) if isinstance(v, str) else pl.lit(None) for k, v in roles.items()}
            body = pl.concat_str(roles["text"], separator="\n", ignore_nulls=True)
            title = pl.when(~body.str.starts_with(col["title"].cast(str))).then(col["title"])
            rating = col["rating"].cast(pl.Float64)
            yield from raw.select(
                (pl.int_range(pl.len()) + done).alias("review"),
                pl.lit(name).alias("source_file"),
                (pl.int_range(pl.len()) + 1).alias("source_row"),
                col["source_id"].cast(str).alias("source_id"),
                pl.concat_str(title, body, separator="\n", ignore_nulls=True)
                .replace("", None)
                .alias("text"),
                rating.alias("rating"),
                (1 + 4 * (rating - 1) / ((roles["scale"] or [1, 5])[1] - 1)).alias("stars"),
                col["date"].cast(str).str.to_date("%Y-%m-%d", strict=False).alias("date"),
                col["entity"].cast(str).alias("entity"),
                col["entity_name"].cast(str).alias("entity_name"),
                pl.lit(None, pl.String).alias("author"),
                pl.lit(False).alias("unreadable"),
                *(
                    pl.lit(None, pl.Int64).alias(n)
                    for n in ("cons_start", "cons_end", "pros_start", "pros_end")
                ),
                *self.keep,
            ).iter_slices(16_000)
            done += raw.height


def open_source(source: Any, **options: Any) -> Source:
    """Open files or frames for reading in batches."""
    return Source(source, **options)


def read(source: Any, **options: Any) -> pl.DataFrame:
    """Read every review into one frame."""
    return pl.concat(open_source(source, **options).batches())
