"""Tally one annotated batch. `plaudit.insights.tally` describes the tables."""

import numpy as np
import polars as pl

from plaudit.insights.tally import CURRENT, NO_PLACE, TABLES, Tally, compact
from plaudit.pipeline.annotate import Annotated, Fitted
from plaudit.pipeline.checks import KEPT

_CONTEXT = 90  # characters of its sentence shown on each side of a quoted clause
_LONGEST_QUOTE = 260
_ONE = pl.lit(1, pl.Int64)
_RATED = {
    "rated": pl.col("stars").is_not_null().cast(pl.Int64),
    "stars": pl.col("stars").fill_null(0),
}
_VOTES = {
    "mentions": _ONE,
    "praise": (pl.col("vote") > 0).cast(pl.Int64),
    "complaints": (pl.col("vote") < 0).cast(pl.Int64),
}


def tally_of(batch: Annotated, fitted: Fitted) -> Tally:
    """Sum up a batch."""
    day, periods = pl.col("date"), fitted.periods
    counted = ~pl.col("status").is_in(["duplicate", "unreadable"])
    in_focus = pl.col("entity") == fitted.focus if fitted.focus else pl.lit(True)
    segment = (
        pl.col(KEPT + fitted.by).cast(pl.String).str.strip_chars()
        if fitted.by
        else pl.lit(None, pl.String)
    )
    reviews = batch.reviews.select(
        *("status", "language", "label", "date", "hash", "copied", "burst", "contradicts"),
        pl.when(counted).then("stars"),
        entity=pl.col("entity").fill_null(NO_PLACE),
        name="entity_name",
        period=periods.period(day),
        bucket=periods.bucket(day),
        wanted=periods.wanted(day),
        segment=pl.when(in_focus & (segment != "")).then(segment),
    )
    context = reviews.select(
        "entity", "period", "bucket", "wanted", "segment", "stars", "date", "hash"
    )

    def in_context(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.hstack(context[frame["row"]])

    mentions = in_context(batch.mentions)
    votes = mentions.filter(pl.struct("row", "aspect").is_first_distinct())
    used, now = reviews.filter(status="used"), pl.col("period") == CURRENT
    # Only clauses that agree with their review's vote speak for it.
    agrees = pl.col("label") == pl.col("vote").replace_strict(
        {-1: "negative", 1: "positive"}, default=None
    )
    telling = mentions.filter(now, agrees)
    faults = telling.drop_nulls("problem").unique(["row", "aspect", "problem"])
    alerts = in_context(batch.alerts.unique(["row", "kind"], keep="first")).filter("wanted")
    sentence_length = (batch.sentences["end"] - batch.sentences["start"]).gather(
        telling["sentence"]
    )
    quotable = telling.with_columns(rank=_quote_rank(sentence_length)).sort("rank", "start")
    flags = pl.col("copied", "burst", "contradicts").cast(pl.Int64)
    star = (pl.col("stars") + 0.5).floor().cast(pl.Int8)
    frames = {
        "rows": reviews.select(
            "entity",
            "period",
            "status",
            "language",
            "label",
            flags,
            star=star,
            reviews=_ONE,
            **_RATED,
        ),
        "votes": votes.select("entity", "period", "aspect", **_VOTES, **_RATED),
        "moments": _moments(reviews, votes, fitted),
        "volume": used.drop_nulls("bucket").select("entity", "bucket", reviews=_ONE, **_RATED),
        "timeline": votes.filter(vote=-1)
        .drop_nulls("bucket")
        .select("entity", "bucket", "aspect", complaints=_ONE),
        "segments": used.filter(now)
        .drop_nulls("segment")
        .select("segment", reviews=_ONE, **_RATED),
        "segment_votes": votes.filter(now)
        .drop_nulls("segment")
        .select("segment", "aspect", **_VOTES),
        "problems": faults.select("entity", "aspect", "problem", reviews=_ONE),
        "quotes": quotable.filter(pl.struct("row", "aspect").is_first_distinct()),
        "alert_counts": alerts.select("entity", "kind", reviews=_ONE),
        "alerts": alerts.with_columns(age=-day.cast(pl.Int32)),
        "names": reviews.select("entity", "name").drop_nulls().unique(),
    }
    tally = {name: TABLES[name].reduce(frame) for name, frame in frames.items()}
    for name, own in ("quotes", ["aspect", "vote", "problem", "rank"]), ("alerts", ["kind", "age"]):
        tally[name] = compact(_quoted(tally[name], batch.sentences, own))
    return tally


def _quote_rank(sentence_length: pl.Series) -> pl.Expr:
    """Lower is better: clear in tone, in common words, about one aspect, short and nearly whole."""
    tokens = pl.col("tokens")
    length = (6 - tokens).clip(0) * 1.5 + (tokens - 12).clip(0) / 4
    context = (sentence_length - (pl.col("end") - pl.col("start"))) / 30
    against_stars = (pl.col("vote") * (pl.col("stars") - 3) < 0).fill_null(False)
    crowded = pl.struct("row", "start").is_duplicated()
    unclear = 12 * (0.9 - pl.col("score").abs()).clip(0)
    rank = length + context + 2 * crowded + unclear + against_stars + pl.col("rare_words") / 2
    return (2 * rank).cast(pl.Int32)


def _quoted(clauses: pl.DataFrame, sentences: pl.DataFrame, own: list[str]) -> pl.DataFrame:
    """Give each clause the words of its sentence before and after it."""
    around = sentences[clauses["sentence"]].select(whole="text", opens="start")
    before = pl.col("whole").str.head(pl.col("start") - pl.col("opens"))
    after = pl.col("whole").str.slice(pl.col("end") - pl.col("opens"))

    def cut(text: pl.Expr, size: int) -> pl.Expr:
        short = text.str.head(size).str.replace(r"\s+\S*$", "") + " …"
        return pl.when(text.str.len_chars() > size).then(short).otherwise(text)

    clipped = "… " + before.str.tail(_CONTEXT).str.replace(r"^\S*\s+", "")
    return clauses.hstack(around).select(
        *("entity", *own, "hash", "start", "stars", "date"),
        before=pl.when(before.str.len_chars() > _CONTEXT).then(clipped).otherwise(before),
        clause=cut(pl.col("text"), _LONGEST_QUOTE),
        after=cut(after, _CONTEXT),
    )


def _moments(reviews: pl.DataFrame, votes: pl.DataFrame, fitted: Fitted) -> pl.DataFrame:
    """A row for each pair of flags in each rated review, in the order of `impact.flags_of`."""
    names = list(fitted.aspects.aspects)
    rated = reviews.with_row_index("row").filter(pl.col("stars").is_not_null(), status="used")
    position = pl.col("aspect").cast(pl.Enum(names)).to_physical().cast(pl.Int16)
    flags = votes.filter(pl.col("vote") != 0, pl.col("stars").is_not_null()).select(
        "row", i=(1 + position + len(names) * (pl.col("vote") > 0)).cast(pl.Int16)
    )
    flags = pl.concat([rated.select(pl.col("row").cast(pl.Int64), i=pl.lit(0, pl.Int16)), flags])
    expected = np.bincount(flags["row"], fitted.pilot[flags["i"].to_numpy()], len(reviews))
    pairs = flags.join(flags.rename({"i": "j"}), "row").filter(pl.col("i") <= pl.col("j"))
    residual = reviews.select(
        "entity", current=pl.col("period") == CURRENT, r=pl.col("stars") - expected
    )
    return (
        residual[pairs["row"]].hstack(pairs.drop("row")).with_columns(n=_ONE, r2=pl.col("r") ** 2)
    )
