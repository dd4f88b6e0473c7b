from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import plaudit
from plaudit.insights.scorecard import COLUMNS
from plaudit.pipeline import census
from plaudit.reading import columnar


@pytest.mark.parametrize(
    ("hotel", "aspect"),
    [("Station Inn", "noise"), ("Garden Court", "breakfast"), ("old mill hotel", "bathroom")],
)
def test_a_planted_problem_comes_first_and_is_behind_peers(demo, hotel, aspect):
    top = plaudit.analyze(demo, focus=hotel).summary["findings"]["fixes"][0]
    assert (top["aspect"], top["band"]) == (aspect, "behind")
    assert top["quotes"]
    assert top["problems"][0]["reviews"] > 10


def test_the_planted_change_is_found_with_its_date(analysis):
    at_places = [c for c in analysis.summary["changes"] if c["entity"]]
    assert [(c["entity"], c["aspect"], c["date"]) for c in at_places] == [
        ("Old Mill Hotel", "bathroom", date(2025, 6, 1))
    ]


def test_the_planted_segment_is_behind(analysis):
    gap = analysis.summary["segments"]["gaps"][0]
    assert (gap["segment"], gap["aspect"]) == ("business", "wifi")


def test_shuffled_places_and_dates_show_nothing(demo):
    shuffled = demo.with_columns(pl.col("hotel_id").shuffle(seed=1), pl.col("date").shuffle(seed=2))
    summary = plaudit.analyze(shuffled).summary
    assert (summary["peers"]["behind"], summary["peers"]["ahead"], summary["changes"]) == (0, 0, [])


def test_one_place_is_compared_with_its_own_past(demo):
    summary = plaudit.analyze(demo.filter(hotel_id="Old Mill Hotel")).summary
    top = summary["findings"]["fixes"][0]
    assert (top["aspect"], top["shift"], top["band"], summary["peers"]) == (
        "bathroom",
        "worse",
        None,
        None,
    )
    assert top["rate_before"] < top["rate"] / 2


def test_since_and_until_bound_the_findings_but_not_the_scorecard(demo, analysis):
    early = plaudit.analyze(demo, until="2024-06", since="2024-04")
    inside = demo.filter(pl.col("date").is_between(date(2024, 4, 1), date(2024, 6, 30)))
    assert early.summary["findings"]["reviews"] == len(inside)
    assert_frame_equal(early.scorecard, analysis.scorecard)


def test_the_scorecard_counts_one_vote_a_review(analysis):
    assert tuple(analysis.scorecard.columns) == COLUMNS
    mentions = analysis.mentions.join(
        analysis.reviews.select("review", "entity", "stars"), "review"
    )
    noise = mentions.filter(aspect="noise", entity="Station Inn").unique("review")
    row = analysis.scorecard.row(
        by_predicate=(pl.col("entity") == "Station Inn") & (pl.col("aspect") == "noise"), named=True
    )
    assert (row["mentions"], row["share"]) == (len(noise), len(noise) / 800)
    assert row["mean_rating"] == pytest.approx(noise["stars"].mean())
    rant = plaudit.analyze(pl.DataFrame({"text": ["The bed was awful. " * 9]}), aspects="hotel")
    assert rant.scorecard.select("aspect", "mentions", "complaints").rows() == [("bed", 1, 1)]


def test_offsets_point_into_the_text_as_read(analysis, demo):
    texts = plaudit.read(demo)["text"]
    for table in analysis.sentences, analysis.mentions:
        assert all(
            texts[r][a:b] == text
            for r, a, b, text in table.select("review", "start", "end", "text").rows()
        )


def test_order_and_batching_change_nothing(demo, monkeypatch):
    monkeypatch.setattr(census, "SAMPLE_REVIEWS", 700)
    whole = plaudit.analyze(demo)
    monkeypatch.setattr(columnar, "BATCH_ROWS", 300)
    pieces = plaudit.analyze(demo.reverse())
    assert_frame_equal(whole.scorecard, pieces.scorecard)
    assert whole.summary["topics"] == pieces.summary["topics"]
    quotes = [[fix["quotes"] for fix in a.summary["findings"]["fixes"]] for a in (whole, pieces)]
    assert quotes[0] == quotes[1]


@pytest.mark.parametrize("rows", [1, 3, 30, 400])
@pytest.mark.parametrize(
    "columns", [[], ["rating"], ["date", "hotel_id"], ["rating", "date", "hotel_id"]]
)
def test_little_data_still_gives_a_report_that_claims_little(demo, rows, columns, tmp_path):
    result = plaudit.analyze(
        demo.sample(rows, seed=0).select("text", *columns), output=tmp_path / "out"
    )
    view, page = result.summary["findings"], (tmp_path / "out/report.html").read_text("utf-8")
    assert "nan" not in page.split("<template")[0].lower().split()
    if view["fixes"]:
        assert (view["ordered_by"] == "impact") == ("rating" in columns and rows >= 30)
        assert ("take these as leads" in page) == (rows < 100)
        assert ("ordered by their number" in page) == (view["ordered_by"] == "complaints")


@pytest.mark.parametrize(
    "texts",
    [["We came on Monday."] * 40, ["!!!"], ["Das Zimmer war leider sehr schmutzig und laut."]],
)
def test_reviews_with_nothing_to_find(texts):
    result = plaudit.analyze(
        pl.DataFrame({"text": texts, "rating": 5, "date": date(2024, 1, 1)}), text="text"
    )
    assert result.summary["findings"]["fixes"] == []
    assert result.summary["findings"]["mean_stars"] == 5


def test_a_bare_noun_under_dislikes_is_a_complaint():
    export = pl.DataFrame({"Liked": ["The pool"], "Disliked": ["The breakfast"]})
    found = plaudit.analyze(export, aspects="hotel").mentions.select("aspect", "label").rows()
    assert found == [("facilities", "positive"), ("breakfast", "negative")]


def test_like_reuses_the_model_aspects_and_topics(demo, analysis, tmp_path):
    analysis.save(tmp_path / "before")
    later = plaudit.analyze(demo[:300], like=tmp_path / "before")
    assert later.sentences.equals(analysis.sentences.filter(pl.col("review") < 300))
    assert later.summary["aspects"]["labels"] == analysis.summary["aspects"]["labels"]
    assert sorted(later.topics["words"].to_list()) == sorted(analysis.topics["words"].to_list())
