"""Each place, or segment, against the others."""

import numpy as np
import polars as pl

from plaudit.models.significance import Z95, difference_p, discoveries

FEWEST_MENTIONS = 10  # on each side, for a band
# With few places their spread is unknowable, so it leans on this one as if seen in two more.
_USUAL_SPREAD, _USUAL_PLACES, _LEAST_SPREAD = 0.15, 2, 0.04
VOTES = ("mentions", "complaints", "praise")


def compare(votes: pl.DataFrame, group: str) -> pl.DataFrame:
    """Add score, low, high, benchmark, gap and band to a row for each `group` and aspect.

    A null `group` stands for everyone together, and has no benchmark.
    """
    named = pl.col(group).is_not_null()

    def total(value: pl.Expr) -> pl.Expr:
        return value.filter(named).sum().over("aspect")

    n, net = pl.col("mentions"), pl.col("praise") - pl.col("complaints")
    mean, others = net / n, total(n) - n
    compared = named & (others > 0)
    # Two votes of each sign keep a handful of like votes from looking certain.
    own = (pl.col("praise") + pl.col("complaints") + 4) / (n + 4) - (net / (n + 4)) ** 2
    steadied = (own * n + total(own * n) / total(n) * 20) / (n + 20)

    # The spread of true scores between places, by DerSimonian and Laird's moments.
    places = total(n > 0) - 1
    excess = total(n * (mean - total(net) / total(n)) ** 2) - places * total(own * n) / total(n)
    seen = (excess / (total(n) - total(n * n) / total(n))).fill_nan(0).clip(0)
    votes = votes.with_columns(
        variance=pl.when(compared).then(steadied).otherwise(own),
        benchmark=pl.when(compared).then((total(net) - net) / others),
        spread=(pl.when(places > 0).then(seen * places) + _USUAL_SPREAD**2 * _USUAL_PLACES)
        / (places + _USUAL_PLACES),
        others=others,
        # How far the benchmark itself may be from a typical place, in units of the spread.
        lopsided=(total(n * n) - n * n) / others**2,
        **{f"all_{name}": total(pl.col(name)) for name in VOTES},
    )
    prior = pl.col("spread").clip(_LEAST_SPREAD**2) * (1 + pl.col("lopsided"))
    prior += pl.col("variance") / pl.col("others")
    weight = prior / (prior + pl.col("variance") / n)
    trust = pl.when(pl.col("benchmark").is_null()).then(1.0).otherwise(weight)
    score = trust * mean + (1 - trust) * pl.col("benchmark").fill_null(0)
    # The second term allows for the spread being an estimate too (Morris, 1983).
    doubt = (score - mean) ** 2 * 2 / (places + _USUAL_PLACES)
    margin = Z95 * (trust * pl.col("variance") / n + doubt.fill_null(0)).sqrt()

    part, whole = (votes.select(f"{x}{v}" for v in VOTES).to_numpy() for x in ("", "all_"))
    tested = votes.select(named & (pl.min_horizontal(n, "others") >= FEWEST_MENTIONS)).to_series()
    p = np.where(tested.to_numpy(), difference_p(part.astype(float), whole.astype(float)), np.nan)
    side = pl.when(mean < pl.col("benchmark")).then(pl.lit("behind")).otherwise(pl.lit("ahead"))
    band = pl.when(pl.Series(discoveries(p))).then(side).when(tested).then(pl.lit("level"))
    return votes.with_columns(
        score=score,
        low=(score - margin).clip(-1, 1),
        high=(score + margin).clip(-1, 1),
        gap=score - pl.col("benchmark"),
        band=band,
    ).drop("variance", "spread", "others", "lopsided", *(f"all_{name}" for name in VOTES))
