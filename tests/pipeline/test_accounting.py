from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plaudit
from plaudit.pipeline.privacy import masked

LONG = (
    "The room was bright and the bed was soft, the staff helped us with our bags "
    "and breakfast was very good indeed"
)


def reviews_of(**columns):
    return plaudit.analyze(pl.DataFrame(columns)).reviews


def test_every_row_has_a_status():
    german = "Das Zimmer war leider sehr schmutzig und das Personal unfreundlich."
    result = plaudit.analyze(
        pl.DataFrame({"text": [LONG, None, LONG.upper(), german], "rating": [5, 3, 5, 1]})
    )
    assert result.reviews["status"].to_list() == [
        "used",
        "rating_only",
        "duplicate",
        "other_language",
    ]
    assert result.reviews["label"].to_list() == ["positive", None, None, None]
    assert result.summary["read"]["other_languages"] == {"de": 1}
    assert result.summary["findings"]["mean_stars"] == 3


def test_short_like_texts_are_two_reviews_unless_the_author_is_the_same():
    assert set(reviews_of(text=["Great hotel"] * 2)["status"]) == {"used"}
    statuses = reviews_of(text=["Great hotel"] * 3, author=["A", "B", "A"])["status"]
    assert statuses.to_list() == ["used", "used", "duplicate"]


def test_the_same_long_text_elsewhere_is_flagged_and_counted():
    found = reviews_of(text=[LONG, LONG, "Fine"], hotel_id=["a", "b", "a"])
    assert found.select("status", "copied").rows() == [
        ("used", True),
        ("used", True),
        ("used", False),
    ]


def test_overlapping_exports_count_once(demo, analysis, tmp_path):
    demo[:2500].write_csv(tmp_path / "a.csv")
    demo[2000:].write_parquet(tmp_path / "b.parquet")
    both = plaudit.analyze([tmp_path / "a.csv", tmp_path / "b.parquet"])
    assert both.summary["read"]["statuses"]["duplicate"] == 500
    assert_frame_equal(both.scorecard, analysis.scorecard)


def test_bursts_and_contradictions_are_flagged():
    days = [date(2024, 1, 1) + timedelta(n) for n in [*range(30), *[40] * 8]]
    texts = ["Filthy room, rude staff, a terrible stay.", *["Nice place"] * 37]
    found = reviews_of(text=texts, date=days, rating=5)
    assert found["burst"].to_list() == [False] * 30 + [True] * 8
    assert found["contradicts"].arg_true().to_list() == [0]


@pytest.mark.parametrize(
    "secret",
    ["a.b+c@example.co.uk", "zoë@example.org", "+44 20 7946 0018", "(202) 555-0143", "555.0143"],
)
def test_contacts_are_masked_at_the_same_length(secret):
    assert masked(pl.Series([f"Try {secret}, thanks"])).item() == f"Try {'*' * len(secret)}, thanks"


@pytest.mark.parametrize(
    "text", ["on 2024-03-15", "12.03.2024 - 15.03.2024", "2019-2021", "7.30-10.30", "@home in 1204"]
)
def test_dates_and_times_are_not_phone_numbers(text):
    assert masked(pl.Series([text])).item() == text


def test_nothing_private_reaches_the_folder_and_no_cell_is_a_formula(tmp_path):
    text = "=Dirty room, write to secretbox@example.com about the awful bed or ring 020 7946 0018."
    export = pl.DataFrame(
        {
            "text": [text] * 60,
            "rating": [1, 5] * 30,
            "hotel": "=cmd",
            "reviewer_email": "hidden@example.com",
        }
    )
    export = export.with_columns(reviewer_name=pl.format("Secretname {}", pl.int_range(60)))
    plaudit.analyze(export, output=tmp_path / "out")
    for path in (tmp_path / "out").glob("*.*"):
        content = (
            pl.read_parquet(path).write_csv()
            if path.suffix == ".parquet"
            else path.read_text("utf-8")
        )
        assert not any(secret in content.lower() for secret in ("secret", "hidden@", "7946")), path
    complaint = pl.read_csv(tmp_path / "out/complaints.csv").row(0, named=True)
    assert (complaint["place"], complaint["clause"][:7]) == ("'=cmd", "'=Dirty")
    assert pl.read_csv(tmp_path / "out/scorecard.csv")["entity"].drop_nulls()[0] == "'=cmd"


def test_kept_columns_survive_even_under_plaudits_own_names():
    export = pl.DataFrame({"text": ["Nice"], "order": ["007"], "label": ["x"], "hash": [1]})
    row = plaudit.analyze(export, keep=["order", "label", "hash"]).reviews.row(0, named=True)
    assert (row["order"], row["source_label"], row["hash"], row["label"]) == (
        "007",
        "x",
        1,
        "positive",
    )
