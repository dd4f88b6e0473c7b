"""What the first pass keeps besides keys: a bounded sample, and counts by place and day."""

from collections.abc import Iterable
from difflib import get_close_matches

import polars as pl

from plaudit.errors import InputError
from plaudit.insights.tally import compact

SAMPLE_REVIEWS, SAMPLE_BYTES, LONGEST_SAMPLED = 20_000, 12_000_000, 8_000
SAMPLE_COLUMNS = ("hash", "text", "stars")


def sample_of(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The distinct reviews with the smallest hashes, in that order.

    The sample of any samples is the sample of the whole, however the rows were divided.
    """
    sample = pl.DataFrame(schema={"hash": pl.Int64, "text": pl.String, "stars": pl.Float64})
    ceiling = None  # no later review above this hash can enter
    for frame in frames:
        fresh = frame.select(SAMPLE_COLUMNS).drop_nulls("text")
        fresh = fresh if ceiling is None else fresh.filter(pl.col("hash") <= ceiling)
        fresh = fresh.with_columns(pl.col("text").str.slice(0, LONGEST_SAMPLED))
        pool = pl.concat([sample, fresh]).sort("hash", "stars", "text")
        pool = pool.filter(pl.struct("hash", "stars").is_first_distinct())
        # The review that crosses the limit stays, so a full sample is seen to be full.
        sizes = pl.col("text").str.len_bytes().cast(pl.Int64)
        sample = pool.head(SAMPLE_REVIEWS).filter(sizes.cum_sum() - sizes < SAMPLE_BYTES)
        ceiling = sample["hash"][-1] if len(sample) < len(pool) else ceiling
        sample = compact(sample)
    return sample


def find_place(places: pl.DataFrame, wanted: str) -> str:
    """The id of the place that `wanted` names, among rows of `entity` and `entity_name`."""
    places = places.drop_nulls("entity")
    folded = [pl.col(c).str.to_lowercase() == wanted.strip().lower() for c in places.columns]
    for match in (pl.col("entity") == wanted, pl.any_horizontal(folded)):
        found = places.filter(match)["entity"].unique().sort().to_list()
        if len(found) == 1:
            return str(found[0])
        if found:
            raise InputError(f"{wanted!r} names {len(found)} places. Use an id: {found[:10]}.")
    names = sorted({name for row in places.rows() for name in row if name})
    if not names:
        raise InputError(
            "--focus needs places, and none were found. Name the column with --entity."
        )
    near = get_close_matches(wanted, names, 5, 0.5) or names[:5]
    raise InputError(f"No place is called {wanted!r}. Try one such as {near}.")
