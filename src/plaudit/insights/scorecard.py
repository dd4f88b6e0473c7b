"""The scorecard: a row for each place and aspect."""

from collections.abc import Collection

import polars as pl

from plaudit.insights.impact import impacts
from plaudit.insights.peers import compare
from plaudit.insights.tally import CURRENT, Tally, with_overall
from plaudit.models.significance import Doubles

COLUMNS = (
    *("entity", "aspect", "mentions", "complaints", "share", "mean_rating"),
    *("positive_share", "negative_share", "score", "low", "high", "benchmark", "gap", "band"),
    *("impact", "impact_low", "impact_high"),
)


def scorecard(
    tally: Tally, pilot: Doubles, aspects: list[str], periods: Collection[int]
) -> pl.DataFrame:
    """COLUMNS, and the counts behind them, over `periods`: CURRENT alone, or all."""
    within = pl.col("period").is_in(periods)
    analysed = tally["rows"].filter(within, status="used").select("entity", analysed="reviews")
    moments = tally["moments"].filter(pl.col("current") | (set(periods) != {CURRENT}))
    votes = compare(with_overall(tally["votes"].filter(within), "aspect"), "entity")
    mentions = pl.col("mentions")
    return (
        votes.join(with_overall(analysed), on="entity", nulls_equal=True)
        .join(impacts(moments, pilot, aspects), ["entity", "aspect"], "left", nulls_equal=True)
        .with_columns(
            share=mentions / pl.col("analysed"),
            mean_rating=(pl.col("stars") / pl.col("rated")).fill_nan(None),
            positive_share=pl.col("praise") / mentions,
            negative_share=pl.col("complaints") / mentions,
        )
        .sort("entity", pl.col("aspect").cast(pl.Enum(aspects)))
    )
