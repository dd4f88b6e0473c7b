from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from plaudit import InputError
from plaudit.insights.impact import flags_of, impacts, pilot_fit
from plaudit.insights.peers import compare
from plaudit.insights.periods import as_day, choose_periods
from plaudit.models.significance import difference_p, discoveries

COUNTS = st.tuples(st.integers(0, 60), st.integers(0, 60), st.integers(0, 60)).filter(any)


def votes(places):
    rows = [(str(i), "bed", sum(counts), *counts[:2]) for i, counts in enumerate(places)]
    return pl.DataFrame(
        rows, ["entity", "aspect", "mentions", "complaints", "praise"], orient="row"
    )


@given(st.lists(COUNTS, min_size=2, max_size=6))
def test_a_score_lies_between_its_own_mean_and_the_others(places):
    for i, row in enumerate(compare(votes(places), "entity").to_dicts()):
        down, up, level = np.sum(places[:i] + places[i + 1 :], axis=0)
        own = (row["praise"] - row["complaints"]) / row["mentions"]
        assert row["benchmark"] == pytest.approx((up - down) / (up + down + level))
        assert (
            min(own, row["benchmark"]) - 1e-9 <= row["score"] <= max(own, row["benchmark"]) + 1e-9
        )
        assert -1 <= row["low"] < row["high"] <= 1
        assert (row["band"] is None) == (min(row["mentions"], up + down + level) < 10)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_discoveries_agree_with_scipy(p):
    adjusted = stats.false_discovery_control(p)
    clear = np.abs(adjusted - 0.07) > 1e-9
    assert (discoveries(np.array(p), 0.07) == (adjusted <= 0.07))[clear].all()


@pytest.mark.parametrize(
    "table", [[[12, 28], [50, 450]], [[2, 98], [40, 260]], [[9, 11], [30, 970]]]
)
def test_two_rates_are_tested_about_as_fisher_would(table):
    (a, b), (c, d) = table
    p = difference_p(np.array([a + b, a, 0.0]), np.array([a + b + c + d, a + c, 0.0]))
    one_sided = min(stats.fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert 0.5 < p / (2 * one_sided) < 3


def test_like_places_are_seldom_flagged_and_a_real_gap_is():
    rng = np.random.default_rng(0)
    draws = [rng.multinomial(100, [0.1, 0.8, 0.1], 12).tolist() for _ in range(60)]
    flagged = sum(set(compare(votes(places), "entity")["band"]) != {"level"} for places in draws)
    assert flagged <= 7
    assert compare(votes([[25, 65, 10], *draws[0]]), "entity")["band"][0] == "behind"


def moments(entity, flags, stars, pilot):
    residual = stars - flags @ pilot
    sums = [(flags.T * weight) @ flags for weight in (np.ones(len(stars)), residual, residual**2)]
    i, j = np.triu_indices(flags.shape[1])
    columns = dict(zip(["n", "r", "r2"], (matrix[i, j] for matrix in sums), strict=True))
    return pl.DataFrame({"entity": entity, "current": True, "i": i, "j": j} | columns)


def test_impact_is_the_within_place_regression_whatever_the_pilot():
    rng, places = np.random.default_rng(0), []
    # The worse place also draws more complaints about the second aspect, which costs nothing.
    for name, level, often in ("a", 4.5, 0.05), ("b", 3.0, 0.5):
        cast = -(rng.random((4000, 2)) < [0.2, often]).astype(np.int8)
        places.append((name, flags_of(cast), level + cast[:, 0] + rng.normal(0, 0.5, 4000)))
    for pilot in np.zeros(5), pilot_fit(*places[0][1:]):
        found = impacts(pl.concat(moments(*place, pilot) for place in places), pilot, ["x", "y"])
        for row in found.to_dicts():
            own = [flags[:, 1] for name, flags, _ in places if row["entity"] in (name, None)]
            truth = np.mean(own) if row["aspect"] == "x" else 0
            assert row["impact"] == pytest.approx(truth, abs=0.015)
            assert row["impact_low"] < row["impact"] < row["impact_high"] < truth + 0.05


def days(first, count, each):
    return pl.DataFrame({"date": [first + timedelta(n) for n in range(count)], "reviews": each})


def test_the_last_year_is_used_only_where_it_holds_enough():
    busy = choose_periods(days(date(2021, 1, 1), 1095, 2), None, None)
    assert (busy.before, busy.start, busy.end) == (
        date(2022, 1, 1),
        date(2023, 1, 1),
        date(2023, 12, 31),
    )
    assert not choose_periods(days(date(2021, 1, 1), 1095, 1)[::10], None, None).windowed


def test_a_stray_date_does_not_set_the_period():
    slipped = pl.concat([days(date(2021, 1, 1), 1095, 2), days(date(2099, 1, 1), 1, 1)])
    assert choose_periods(slipped, None, None).end == date(2023, 12, 31)


def test_bounds_are_read_generously_and_refused_clearly():
    assert as_day("2024-02", "--until", last=True) == date(2024, 2, 29)
    assert as_day("2024", "--since") == date(2024, 1, 1)
    for wrong in "last week", "", "03/04/2024", "20240315":
        with pytest.raises(InputError, match="--since needs a date"):
            as_day(wrong, "--since")
    with pytest.raises(InputError, match="No review falls"):
        choose_periods(days(date(2021, 1, 1), 9, 1), date(2030, 1, 1), None)
