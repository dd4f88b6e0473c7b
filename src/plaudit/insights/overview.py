"""The parts of the summary that span places, segments and time, and the account of every row."""

import polars as pl

from plaudit.insights.findings import Findings, Record
from plaudit.insights.peers import compare
from plaudit.insights.tally import CURRENT, NO_PLACE, Tally, with_overall

STATUSES = ("used", "rating_only", "duplicate", "other_language", "unreadable")
MOST_ROWS, MOST_GAPS, MOST_CHANGES, MOST_TRENDS = 20, 10, 8, 6
_MEAN_STARS = (pl.col("stars") / pl.col("rated")).fill_nan(None)


def accounting(tally: Tally) -> Record:
    """What became of every row."""
    rows = tally["rows"]

    def counts(frame: pl.DataFrame, key: str) -> dict[str, int]:
        totals = frame.drop_nulls(key).group_by(key).agg(pl.col("reviews").sum())
        return dict(totals.sort(-pl.col("reviews"), key).rows())

    return {
        "rows": rows["reviews"].sum(),
        "statuses": dict.fromkeys(STATUSES, 0) | counts(rows, "status"),
        "other_languages": counts(rows.filter(status="other_language"), "language"),
        "labels": counts(rows, "label"),
        "flags": rows.select("copied", "burst", "contradicts").sum().row(0, named=True),
        "places": rows.filter(pl.col("entity") != NO_PLACE)["entity"].n_unique(),
    }


def places_by_size(tally: Tally) -> pl.DataFrame:
    """`entity`, `reviews` and `mean_stars` of the current period, largest first."""
    rows = tally["rows"].filter(pl.col("status") != "duplicate", period=CURRENT)
    sizes = with_overall(rows.select("entity", "reviews", "rated", "stars")).drop_nulls("entity")
    return sizes.select("entity", "reviews", mean_stars=_MEAN_STARS).sort(
        -pl.col("reviews"), "entity"
    )


def comparison(card: pl.DataFrame, sizes: pl.DataFrame, key: str, names: dict[str, str]) -> Record:
    """The first groups of `sizes` by aspect, and the clearest gaps among all groups."""
    cells = card.drop_nulls(key).select(
        key, "aspect", "mentions", "score", "benchmark", "gap", "band"
    )
    gaps = cells.filter(pl.col("band").is_in(["behind", "ahead"]))
    gaps = gaps.sort(pl.col("gap") * pl.col("mentions").sqrt(), key, "aspect")

    def named(frame: pl.DataFrame) -> list[Record]:
        return [row | {"name": names.get(row[key], row[key])} for row in frame.to_dicts()]

    return {
        "groups": len(sizes),
        "compared": int(cells["band"].is_not_null().sum()),
        "behind": int((gaps["band"] == "behind").sum()),
        "ahead": int((gaps["band"] == "ahead").sum()),
        "gaps": named(gaps.filter(band="behind").head(MOST_GAPS)),
        "rows": [
            row
            | {"cells": {c["aspect"]: c for c in cells.filter(pl.col(key) == row[key]).to_dicts()}}
            for row in named(sizes.head(MOST_ROWS))
        ],
    }


def segments(tally: Tally) -> Record:
    """The comparison of the values of the `by` column."""
    sizes = tally["segments"].select("segment", "reviews", mean_stars=_MEAN_STARS)
    card = compare(tally["segment_votes"].sort("segment", "aspect"), "segment")
    return comparison(card, sizes.sort(-pl.col("reviews"), "segment"), "segment", {})


def _steps(findings: Findings, place: str | None, aspect: str) -> list[Record]:
    own = findings.steps.filter(pl.col("entity").eq_missing(place), aspect=aspect)
    return own.select(
        "reviews", date="bucket", value=pl.col("complaints") / pl.col("reviews")
    ).to_dicts()


def trends(tally: Tally, findings: Findings, view: Record) -> Record:
    """Mean stars over time, and the complaint rates of a place's fixes and changes."""
    place = view["entity"]
    volume = with_overall(tally["volume"], "bucket").filter(pl.col("entity").eq_missing(place))
    stars = volume.select(date="bucket", reviews="rated", value=_MEAN_STARS).drop_nulls()
    aspects = list(dict.fromkeys(row["aspect"] for row in view["fixes"] + view["changes"]))
    rates = {aspect: _steps(findings, place, aspect) for aspect in aspects[:MOST_TRENDS]}
    return {"stars": stars.to_dicts(), "complaints": {a: s for a, s in rates.items() if len(s) > 2}}


def notable_changes(findings: Findings, place: str | None, *, others: bool) -> list[Record]:
    """A place's changes and, with `others`, every place's; each with its series and a quote."""
    own = pl.col("entity").eq_missing(place)
    rows = findings.changes.filter(own | others).head(MOST_CHANGES).to_dicts()
    for row in rows:
        entity, aspect = row["entity"], row["aspect"]
        quotes = findings.quotes(entity, aspect) if row["after"] > row["before"] else []
        row["name"] = findings.names.get(entity, entity)
        row["steps"] = _steps(findings, entity, aspect)
        row["quotes"] = [q for q in quotes if q["date"] and q["date"] >= row["date"]][:1]
    return rows
