"""Whether the findings can be trusted: agreement with guests, coverage, false alarms, power.

python -m benchmarks.insights DATA [PART...]
"""

from datetime import timedelta
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import plaudit
from benchmarks.measuring import run_parts, table
from plaudit.insights.changes import changes, series
from plaudit.insights.impact import flags_of, impacts, pilot_fit
from plaudit.insights.peers import compare
from plaudit.insights.tally import with_overall

SUB_RATINGS = {"value": "value", "room": "rooms", "location": "location"}
SUB_RATINGS |= {"cleanliness": "cleanliness", "service": "service"}


@cache
def _hotels(data: Path) -> pl.DataFrame:
    return pl.read_parquet(data / "hotels_tripadvisor.parquet").with_columns(
        pl.col("hotel_id").cast(str)
    )


@cache
def _analysis(data: Path, adapt: bool = True) -> plaudit.Analysis:
    return plaudit.analyze(_hotels(data).drop(SUB_RATINGS.values()), adapt=adapt)


def sub_ratings(data: Path) -> None:
    means = (
        _hotels(data)
        .group_by(entity="hotel_id")
        .agg(pl.len(), pl.col("rating", *SUB_RATINGS.values()).mean())
    )

    def row(adapt: bool) -> list[object]:
        found = []
        for aspect, column in SUB_RATINGS.items():
            both = _analysis(data, adapt).scorecard.filter(aspect=aspect).join(means, "entity")
            x, *ys = (
                both.filter(pl.col("len") >= 50)
                .select("rating", "score", column)
                .drop_nulls()
                .to_numpy()
                .T
            )
            found.append(np.corrcoef([y - np.polyval(np.polyfit(x, y, 1), x) for y in ys])[0, 1])
        return ["Adapted" if adapt else "Built-in", *found, np.mean(found)]

    table("Scorecard against sub-ratings", ["", *SUB_RATINGS, "Mean"], map(row, [True, False]))


def halves(data: Path) -> None:
    hotels = _hotels(data).filter(pl.len().over("hotel_id") >= 300)
    side = np.random.default_rng(0).random(len(hotels)) < 0.5
    cards = [
        plaudit.analyze(hotels.filter(s), aspects="hotel").scorecard.drop_nulls("entity")
        for s in (side, ~side)
    ]

    def agreement(by: str) -> float:
        a, b = (card.sort(by, descending=True).unique("entity", keep="first") for card in cards)
        return (
            a.join(b, "entity").select((pl.col("aspect") == pl.col("aspect_right")).mean()).item()
        )

    rows = [[hotels["hotel_id"].n_unique(), agreement("impact"), agreement("complaints")]]
    table("Halves that agree on the top fix", ["Hotels", "By impact", "By complaint count"], rows)


def _simulated(rng: np.random.Generator, sizes: list[int], aspects: int = 6) -> pl.DataFrame:
    """A scorecard of places with known vote shares and slopes, beside the truth."""
    names, costs = [str(a) for a in range(aspects)], np.linspace(0.3, 1.2, aspects)
    places, truth = [], []
    for place, size in enumerate(sizes):
        often = rng.uniform(0.2, 0.6, aspects)
        down = 0.9 * rng.beta(4, 10, aspects)
        chance = rng.random((size, aspects))
        said = rng.random((size, aspects)) < often
        votes = (((chance > down + 0.1) * 1 - (chance < down)) * said).astype(np.int8)
        lost = costs + rng.normal(0, 0.15, aspects)
        noise = rng.normal(0, 1, size) * (0.5 + 0.4 * (votes < 0).any(axis=1))
        stars = rng.normal(4.2, 0.3) - (votes < 0) @ lost + 0.1 * (votes > 0).sum(axis=1) + noise
        places.append((flags_of(votes), stars))
        counts = {
            "mentions": said.sum(0),
            "complaints": (votes < 0).sum(0),
            "praise": (votes > 0).sum(0),
        }
        known = {"true_score": 0.9 - 2 * down, "true_impact": often * down * lost}
        truth.append(
            pl.DataFrame({"entity": str(place), "size": size, "aspect": names} | counts | known)
        )
    pilot, moments = pilot_fit(*map(np.concatenate, zip(*places, strict=True))), []
    i, j = np.triu_indices(len(pilot))
    for place, (flags, stars) in enumerate(places):
        r = stars - flags @ pilot
        sums = {
            name: ((flags.T * r**power) @ flags)[i, j]
            for power, name in enumerate(["n", "r", "r2"])
        }
        moments.append(pl.DataFrame({"entity": str(place), "current": True, "i": i, "j": j} | sums))
    card = compare(pl.concat(truth).filter(pl.col("mentions") > 0), "entity")
    return card.join(impacts(pl.concat(moments), pilot, names), ["entity", "aspect"])


def coverage(data: Path) -> None:
    rng = np.random.default_rng(0)
    inside = [
        pl.col("true_score").is_between("low", "high").mean(),
        pl.col("true_impact").is_between("impact_low", "impact_high").mean(),
    ]
    peers = pl.concat(_simulated(rng, [10, 30, 100, 300, 1000] * 4) for _ in range(60))
    alone = pl.concat(_simulated(rng, [size]) for size in [30, 100, 1000] * 100)
    rows = [["Among 20", *row] for row in peers.group_by("size").agg(inside).sort("size").rows()]
    rows += [["Among 20", "all", *peers.select(inside).row(0)]]
    rows += [["Alone", *row] for row in alone.group_by("size").agg(inside).sort("size").rows()]
    table("Coverage of 95% intervals", ["Place", "Reviews", "Score", "Impact"], rows)


def shuffles(data: Path) -> None:
    """The real votes of the last two years, with places or dates dealt out again."""
    result, rng = _analysis(data), np.random.default_rng(0)
    reviews = result.reviews.filter(status="used").drop_nulls("date")
    reviews = reviews.filter(pl.col("date") > pl.col("date").max() - timedelta(730))
    reviews = reviews.select("review", "entity", bucket=pl.col("date").dt.truncate("1mo"))
    opinion = (pl.col("score") * (pl.col("label") != "neutral")).sum()
    votes = result.mentions.group_by("review", "aspect").agg(
        complaints=opinion < 0, praise=opinion > 0
    )
    votes = votes.with_columns(pl.col("complaints", "praise").cast(int), mentions=1)
    largest = reviews["entity"].value_counts(sort=True)["entity"]

    def gaps(rows: pl.DataFrame, planted: bool = False, shuffled: bool = True) -> pl.DataFrame:
        dealt = rows.with_columns(pl.col("entity").shuffle(int(rng.integers(2**31))))
        card = with_overall(
            votes.join(dealt if shuffled else rows, "review").drop("review", "bucket"), "aspect"
        )
        if planted:
            aspect = rng.choice(list(SUB_RATINGS))
            n, down, up = (
                card.filter(aspect=aspect).select("mentions", "complaints", "praise").row(0)
            )
            drawn = rng.multinomial(100, [down / n + 0.15, up / n - 0.15, 1 - (down + up) / n])
            extra = {
                "entity": "planted",
                "aspect": aspect,
                "complaints": drawn[0],
                "praise": drawn[1],
            }
            card = pl.concat(
                [card, pl.DataFrame([extra | {"mentions": 100}])], how="vertical_relaxed"
            )
        return compare(card, "entity").filter(pl.col("band").is_in(["behind", "ahead"]))

    def changed(rows: pl.DataFrame) -> bool:
        dealt = rows.with_columns(pl.col("bucket").shuffle(int(rng.integers(2**31))).cast(pl.Date))
        timeline = (
            votes.filter(complaints=1)
            .join(dealt, "review")
            .select("entity", "bucket", "aspect", "complaints")
        )
        tally = {"timeline": timeline, "volume": dealt.drop("review").with_columns(reviews=1)}
        return not changes(series(tally)).is_empty()

    def row(count: int) -> list[object]:
        rows = reviews.filter(pl.col("entity").is_in(largest[:count].implode()))
        false_gaps = sum(not gaps(rows).is_empty() for _ in range(100))
        found = [
            sum("planted" in gaps(rows, True, s)["entity"] for _ in range(100))
            for s in (False, True)
        ]
        return [count, false_gaps, sum(changed(rows) for _ in range(100)), *found]

    header = ["Places", "Runs with any gap", "Runs with any change"]
    header += ["Gap of 0.3 found among real places", "Among shuffled places"]
    table("In 100 shuffles", header, map(row, [5, 20, 100]))


if __name__ == "__main__":
    run_parts(sub_ratings, halves, coverage, shuffles)
