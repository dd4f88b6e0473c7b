"""The star-rated reviews, and the places that all training leaves out."""

from functools import cache
from pathlib import Path

import polars as pl

from training.corpora import bucket

# Each source, and the column of places of which one in five is held out.
SOURCES = {
    "hotels_tripadvisor": "hotel_id",
    "yelp_restaurants": "business_id",
    "amazon_reviews": None,
    "service_reviews": None,
    "imdb": None,
}


@cache
def rated(data: Path) -> pl.DataFrame:
    """Every review: source, row, text, stars, and whether it is held out."""
    frames = []
    for source, place in SOURCES.items():
        frame = pl.read_parquet(data / f"{source}.parquet").with_row_index("row")
        stars, held_out = pl.col("rating"), pl.lit(False)
        if source == "imdb":
            stars, held_out = (stars + 1) // 2, pl.col("split") == "test"
        elif place:
            held_out = bucket(place, 5) == 0
        frames.append(
            frame.select("row", "text", source=pl.lit(source), stars=stars, held_out=held_out)
        )
    return pl.concat(frames, how="vertical_relaxed").drop_nulls(["text", "stars"])
