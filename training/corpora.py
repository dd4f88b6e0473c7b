"""The human-labelled sentences, cut into training, development and test parts."""

import zlib
from functools import cache
from pathlib import Path

import polars as pl

LABELS = ["negative", "neutral", "positive"]

# Annotated category -> aspect. A suffix outranks the part before "#".
SUFFIXES = {"CLEANLINESS": "cleanliness", "PRICES": "value"}
CATEGORIES = {
    "hotel": {"SERVICE": "service", "LOCATION": "location", "FOOD_DRINKS": "food"},
    "restaurant": {
        "FOOD": "food",
        "DRINKS": "drinks",
        "SERVICE": "service",
        "AMBIENCE": "ambience",
    },
}
ASPECTS = {
    "hotel": ["service", "location", "food", "cleanliness", "value"],
    "restaurant": ["food", "drinks", "service", "ambience", "value"],
}
ASPECT_COLUMNS = [f"{field}.{name}" for field, names in ASPECTS.items() for name in names]

# Sentences that the tests expect the model to get right without having seen them.
CHECKS = [
    "The staff were friendly and the room was clean",
    "The bathroom was never dirty",
    "Not noisy at all, very peaceful",
    "The staff were not friendly",
    "Not a good stay, the room was dirty",
    "Poor wifi and a cold shower",
    "Would not recommend, rude staff",
    "Amazing view but the breakfast was disappointing and the service slow",
]
SKELETON = pl.col("text").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")


def bucket(column: str, buckets: int) -> pl.Expr:
    """Deal a column's values into buckets, the same way on every machine."""
    return pl.col(column).map_elements(
        lambda value: zlib.crc32(str(value).encode()) % buckets, return_dtype=pl.Int64
    )


def aspect_of(category: pl.Expr, field: str) -> pl.Expr:
    """The aspect that an annotated category stands for, or null."""
    parts = category.str.split("#")
    return pl.coalesce(
        parts.list.last().replace_strict(SUFFIXES, default=None),
        parts.list.first().replace_strict(CATEGORIES[field], default=None),
    )


def _aspects(field: str) -> list[pl.Expr]:
    named = pl.col("opinions").list.eval(aspect_of(pl.element().struct.field("category"), field))
    return [named.list.contains(name).alias(f"{field}.{name}") for name in ASPECTS[field]]


def _carve(column: str, one_in: int, spare: str = "train") -> pl.Expr:
    """Take a development part out of the split called `spare`."""
    carved = pl.when(bucket(column, one_in) == 0).then(pl.lit("dev")).otherwise(pl.lit("train"))
    return pl.when(pl.col("split") == spare).then(carved).otherwise("split").alias("split")


def semeval(data: Path) -> pl.DataFrame:
    """The SemEval sentences, with a development part carved out."""
    return pl.read_parquet(data / "semeval_aspects.parquet").with_columns(_carve("doc_id", 8))


@cache
def labelled(data: Path) -> pl.DataFrame:
    """Every labelled sentence: corpus, split, text, label and the aspects annotated for it."""

    def load(name: str) -> pl.DataFrame:
        return pl.read_parquet(data / f"{name}.parquet")

    no_opinion = pl.col("label").fill_null("neutral")
    oats = load("oats_sentences").with_columns(no_opinion, split="review_split")
    recent = pl.col("dataset") != "semeval2014"
    sem = semeval(data).with_columns(pl.when(recent).then(no_opinion).otherwise("label"))
    restaurants = (pl.col("dataset") == "semeval2016") & (pl.col("domain") == "restaurants")
    dynasent = load("dynasent").with_columns(_carve("text", 5, spare="dev"))
    parts = {
        "oats_hotels": oats.filter(domain="hotels").with_columns(_aspects("hotel")),
        "oats_other": oats.filter(pl.col("domain") != "hotels"),
        "semeval_restaurants": sem.filter(restaurants).with_columns(_aspects("restaurant")),
        "semeval_other": sem.filter(~restaurants),
        "dynasent1": dynasent.filter(round=1),
        "dynasent2": dynasent.filter(round=2),
        "hu_liu": load("hu_liu_reviews").with_columns(_carve("text", 8)),
        "tackstrom": load("tackstrom_sentences"),
        **{name: load(name) for name in ("sst5", "cebab", "pros_cons", "tweeteval_sentiment")},
    }
    frames = [frame.with_columns(corpus=pl.lit(name)) for name, frame in parts.items()]
    columns = ["corpus", "split", "text", "label", *ASPECT_COLUMNS]
    return pl.concat(frames, how="diagonal_relaxed").select(columns).drop_nulls("label")


def without_held_out(frame: pl.DataFrame, data: Path) -> pl.DataFrame:
    """Drop texts that also stand in a development or test part, bar stock phrases."""
    held = labelled(data).filter(pl.col("split") != "train").select("text")
    held = pl.concat([held, pl.DataFrame({"text": CHECKS})]).select(skeleton=SKELETON)
    held = held.filter(pl.col("skeleton").str.len_chars() > 20)
    return frame.filter(~SKELETON.is_in(held["skeleton"].implode()))


def with_targets(frame: pl.DataFrame) -> pl.DataFrame:
    """Add a probability column for each label; mixed sentences get a flat target."""
    label = pl.col("label")
    return frame.with_columns(
        pl.when(label == "mixed").then(1 / 3).otherwise((label == name).cast(float)).alias(name)
        for name in LABELS
    )


def detokenise(text: pl.Expr) -> pl.Expr:
    """Undo the spacing of corpora that come tokenised."""
    return text.str.replace_all(r" ([.,!?;:)]|n't|'s|'re|'ve|'ll|'d|'m)", "$1").str.replace_all(
        "( ", "(", literal=True
    )
