"""The stars that go with each aspect's complaints and praise.

Stars are regressed on a complaint flag and a praise flag for every aspect, with an intercept for
each place. Robust errors need residuals, which a single pass cannot know. So the tally holds
moments of the residuals from a pilot fit on the sample, and this module corrects that fit.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plaudit.insights.tally import NO_PLACE
from plaudit.models.significance import Z95, Doubles

FEWEST_RATED = 20
_WIDEST = 1.0  # the prior standard deviation of a pooled slope, in stars
# How far a place's slope strays from the pooled one, until the data says otherwise.
_USUAL_SPREAD, _USUAL_PLACES, _LEAST_SPREAD = 0.15, 2, 0.05
_PLACES_AT_ONCE = 64


def flags_of(votes: NDArray[np.int8]) -> NDArray[np.bool_]:
    """The regression's columns for reviews' votes: a one, the complaints, the praise."""
    return np.hstack([np.ones((len(votes), 1), np.bool_), votes < 0, votes > 0])


def pilot_fit(flags: NDArray[np.bool_], stars: Doubles) -> Doubles:
    """A rough regression, rounded so that sums of its residuals are exact in any order."""
    columns = flags.astype(float)
    ridge = np.diag([1e-6] + [1.0] * (flags.shape[1] - 1))
    return np.round(np.linalg.solve(columns.T @ columns + ridge, columns.T @ stars) * 256) / 256


class _Places(NamedTuple):
    """Some places' sums, with each place's means taken out. The first axis is the place."""

    names: list[str]
    reviews: Doubles
    flagged: Doubles
    gram: Doubles
    moment: Doubles  # flags times the pilot's residual
    meat: Doubles  # the variance of `moment`
    squares: Doubles  # of the residuals


def _places(moments: pl.DataFrame, size: int) -> Iterator[_Places]:
    """`moments` is sorted by entity."""
    names = moments["entity"].unique(maintain_order=True)
    codes = moments["entity"].rle_id().to_numpy().astype(int)
    i, j = moments["i"].to_numpy(), moments["j"].to_numpy()
    values = moments.select("n", "r", "r2").to_numpy().T
    for start in range(0, len(names), _PLACES_AT_ONCE):
        some = names[start : start + _PLACES_AT_ONCE].to_list()
        rows = slice(*np.searchsorted(codes, [start, start + _PLACES_AT_ONCE]))
        dense = np.zeros((3, len(some), size, size))
        place = codes[rows] - start
        dense[:, place, i[rows], j[rows]] = dense[:, place, j[rows], i[rows]] = values[:, rows]
        count, first, second = dense
        n = count[:, 0, 0]
        level = (first[:, 0, 0] / n)[:, None, None]
        squared = second - 2 * level * first + level**2 * count
        means = count[:, 0, 1:] / n[:, None]
        centre = np.concatenate([-means[:, :, None], np.tile(np.eye(size - 1), (len(n), 1, 1))], 2)
        gram, meat = (centre @ matrix @ centre.mT for matrix in (count, squared))
        meat *= (n / np.maximum(n - 1, 1))[:, None, None]
        moment = np.einsum("pij,pj->pi", centre, first[:, 0])
        yield _Places(some, n, count[:, 0, 1:], gram, moment, meat, squared[:, 0, 0])


def _sandwich(bread: NDArray[np.floating], meat: Doubles) -> Doubles:
    """The diagonal of bread @ meat @ bread.T."""
    return ((bread @ meat) * bread).sum(axis=-1).clip(0)


def impacts(moments: pl.DataFrame, pilot: Doubles, aspects: list[str]) -> pl.DataFrame:
    """A row a place and aspect, with a null entity for all places; none if too few are rated.

    `impact` is the complaint rate times `stars_lost`, the stars lost per complaint. `lift` is the
    same for praise, in stars gained.
    """
    moments = moments.drop("current").group_by("entity", "i", "j").sum().sort("entity")
    size, eye = len(pilot), np.eye(len(pilot) - 1)
    sums: list[Any] = [0] * 6
    for some in _places(moments, size):
        sums = [total + field.sum(axis=0) for total, field in zip(sums, some[1:], strict=True)]
    reviews, flagged, gram, moment, meat, squares = sums
    freedom = reviews - moments["entity"].n_unique()
    if freedom < FEWEST_RATED - 1 or not moments.filter(i=0, j=0)["r2"].sum() or squares < 1e-9:
        return _rows([], aspects, np.ones(0), *np.zeros((3, 0, size - 1)))

    # The pilot saw some of these reviews, which flatters its residuals when they are few.
    inflation = freedom / max(freedom - np.count_nonzero(flagged), freedom / 3)
    noise = max(inflation * squares / freedom, 0.05)
    ridge = noise / _WIDEST**2
    bread = np.linalg.inv(gram + ridge * eye)
    correction = bread @ (moment - ridge * pilot[1:])
    slopes = pilot[1:] + correction
    # A flag seen only a few times has too few residuals to speak for themselves.
    steady = noise * np.minimum(np.diag(gram), 3) * eye
    pooled_meat = inflation * meat + steady + noise * ridge * eye
    pooled_variance = _sandwich(bread, pooled_meat)

    surplus, weight, informed = np.zeros((3, size - 1))
    for some in _places(moments, size):
        stray = some.moment - some.gram @ correction
        own = np.einsum("pii->pi", some.gram)
        left = 1 - own / np.maximum(np.diag(gram), 1e-9)  # what the pooled fit cannot absorb
        damp = 1 / (own + noise / _USUAL_SPREAD**2) ** 2
        surplus += (damp * (stray**2 - left * np.einsum("pii->pi", some.meat))).sum(axis=0)
        weight += (damp * (own * left) ** 2).sum(axis=0)
        informed += (own * left >= 5).sum(axis=0)
    seen = (surplus / np.maximum(weight, 1e-12)).clip(0)
    spread = (seen * informed + _USUAL_SPREAD**2 * _USUAL_PLACES) / (informed + _USUAL_PLACES)
    pull = noise / spread.clip(_LEAST_SPREAD**2)

    overall = np.array([reviews]), flagged[None], slopes[None], pooled_variance[None]
    frames = [_rows([None], aspects, *overall)]
    for some in _places(moments, size):
        bread = np.linalg.inv(some.gram + pull * eye)
        own_slopes = slopes + np.einsum("pij,pj->pi", bread, some.moment - some.gram @ correction)
        variance = _sandwich(bread, some.meat + pull * (noise + pull * pooled_variance) * eye)
        if len(some.names) == 1 and some.reviews[0] == reviews:
            own_slopes, variance = overall[2:]
        frames.append(_rows(some.names, aspects, some.reviews, some.flagged, own_slopes, variance))
    return pl.concat(frames).filter(pl.col("entity").ne_missing(NO_PLACE))


def _rows(
    names: list,
    aspects: list[str],
    n: Doubles,
    flagged: Doubles,
    slopes: Doubles,
    variance: Doubles,
) -> pl.DataFrame:
    """Join each rate's Wilson interval and each slope's into one for their product."""
    n, count = n[:, None], len(aspects)
    rate, lost = flagged[:, :count] / n, -slopes[:, :count]
    centre = (rate * n + Z95**2 / 2) / (n + Z95**2)
    half = Z95 * np.sqrt(n * rate * (1 - rate) + Z95**2 / 4) / (n + Z95**2)
    fewer, more = rate - (centre - half), centre + half - rate
    fewer, more = np.where(lost < 0, (more, fewer), (fewer, more))
    doubt = Z95 * np.sqrt(variance[:, :count]) * np.hypot(rate, half / Z95)
    columns = {
        "impact": rate * lost + 0.0,
        "impact_low": rate * lost - np.hypot(lost * fewer, doubt),
        "impact_high": rate * lost + np.hypot(lost * more, doubt),
        "stars_lost": lost,
        "lift": flagged[:, count:] / n * slopes[:, count:],
    }
    entity = pl.Series("entity", names, pl.String).gather(np.repeat(np.arange(len(names)), count))
    aspect = pl.Series("aspect", aspects * len(names), pl.String)
    return pl.DataFrame([entity, aspect, *(pl.Series(k, v.ravel()) for k, v in columns.items())])
