import json
import pickle
from datetime import date

import polars as pl
import pytest

from plaudit import InputError
from plaudit.reading import detect_layout, open_source, read

TEXTS = ["The bed was hard.", "Lovely staff at the desk.", "Too noisy at night."]


def table(**columns):
    rows = len(next(iter(columns.values())))
    return pl.DataFrame({"text": [f"{TEXTS[n % 3]} Stay {n}." for n in range(rows)], **columns})


def roles(frame, **options):
    return detect_layout(frame, **options).describe()["roles"]


@pytest.mark.parametrize(
    "names",
    [
        ("Review Text", "Star Rating", "Review Date", "Store Name", "Owner Reply"),
        ("REVIEWTEXT", "OVERALL", "REVIEWTIME", "PRODUCTID", "DEVELOPERRESPONSE"),
        ("Kommentar", "Gesamtbewertung", "Bewertungsdatum", "Filiale", "Antwort"),
        ("Avis client", "Note", "Date de publication", "Établissement", "Réponse"),
        ("Comentario", "Puntuación", "Fecha", "Sucursal", "Respuesta"),
        ("评论内容", "评分", "评论时间", "门店", "回复"),
        ("レビュー本文", "評価", "投稿日", "店舗名", "返信"),
    ],
)
def test_names_give_roles_in_any_case_or_language(names):
    replies = [
        f"Thank you for telling us, we will look into point {n} this week." for n in range(3)
    ]
    cells = [TEXTS, [2, 5, 1], ["2024-01-31"] * 3, ["A", "B", "A"], replies]
    found = roles(pl.DataFrame(dict(zip(names, cells, strict=True))))
    assert (*found["text"], found["rating"], found["date"], found["entity"]) == names[:4]


def test_values_give_roles_where_names_say_nothing():
    found = roles(pl.DataFrame({"Sylw": TEXTS, "Sgor": [2, 5, 1], "Dydd": ["2024-01-31"] * 3}))
    assert (found["text"], found["rating"], found["date"]) == (["Sylw"], "Sgor", "Dydd")


def test_two_unnamed_columns_of_prose_need_the_option():
    long = [f"{text} We would have liked to know before." for text in TEXTS]
    with pytest.raises(InputError, match="--text"):
        read(pl.DataFrame({"Sylw": long, "Ateb": long[::-1]}))


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("Warm &amp;amp; dry<br/>I <3 bed&notes", "Warm & dry\nI <3 bed&notes"),
        ('<a href="x">Good</a> [b]fun[/b] [sic]', "Good fun [sic]"),
        ("[[VIDEOID:4c94]] It flickers.\nRead more", "It flickers."),
        ("I want to read more", "I want to read more"),
        ("(Translated by Google) Cold.\n\n(Original)\nFrío.", "Cold."),
        ("Très bon.\n\n(Translated by Google)\nVery good.", "Very good."),
        ("Slow.\nResponse from the owner: We are sorry.", "Slow."),
        ("Reply from the owner was rude", "Reply from the owner was rude"),
        ("\x1b[32mCafe\u0301\x1b[0m\0", "Café"),
        (" No Negative ", None),
        ("N/A", None),
        ("The host canceled this reservation. This is an automated posting.", None),
        ("None of the lights worked", "None of the lights worked"),
    ],
)
def test_text_is_only_what_the_customer_wrote(cell, text):
    assert read(pl.DataFrame({"text": [cell, TEXTS[0]]}))["text"][0] == text


@pytest.mark.parametrize(
    ("title", "body", "text"),
    [
        ("Cold", "No heating.", "Cold\nNo heating."),
        ("Great stay", "Great stay, thanks.", "Great stay, thanks."),
        ("The sofa was comfo…", "The sofa was comfortable.", "The sofa was comfortable."),
        ("Good", "Goodness, what a view.", "Good\nGoodness, what a view."),
        ("Five Stars", "Works.", "Works."),
        ("4.0 out of 5 stars\nLight", None, "Light"),
    ],
)
def test_a_title_joins_its_body_without_repeating_it(title, body, text):
    frame = pl.DataFrame({"title": [title, "Hard bed"], "body": [body, TEXTS[0]]})
    assert read(frame)["text"][0] == text


def test_a_title_that_repeats_in_blocks_is_the_products():
    frame = table(title=["Trail bottle"] * 6 + ["Camp stool"] * 6)
    assert (roles(frame)["title"], roles(frame, title="title")["title"]) == (None, "title")


def test_spans_count_the_characters_of_pros_and_cons():
    frame = pl.DataFrame(
        {"Cons": ["Noisy 😴 street", None], "Headline": ["Déjà vu", None], "Pros": ["The view"] * 2}
    )
    first, second = read(frame).to_dicts()
    assert first["text"][first["cons_start"] : first["cons_end"]] == "Noisy 😴 street"
    assert first["text"][first["pros_start"] : first["pros_end"]] == "The view"
    assert (second["cons_start"], second["pros_start"], second["pros_end"]) == (None, 0, 8)


def test_an_english_translation_replaces_the_text_and_another_does_not():
    def texts(translation):
        frame = {"text": ["Cama muy dura.", TEXTS[1]], "textTranslated": [translation, None]}
        return read(pl.DataFrame(frame))["text"].to_list()

    assert texts("Very hard bed.") == ["Very hard bed.", TEXTS[1]]
    assert texts("Sehr hartes Bett.") == ["Cama muy dura.", TEXTS[1]]


def test_copies_names_and_descriptions_are_not_more_text():
    others = {
        "review_clean": [text.lower() for text in TEXTS],
        "review_author": ["Reviewer One", "Reviewer Two", "user_3"],
        "product_description": ["A sturdy bed frame of solid oak, with slats"] * 3,
    }
    assert roles(pl.DataFrame({"review": TEXTS, **others}))["text"] == ["review"]


def test_a_survey_is_judged_by_its_questions(write):
    export = (
        "RecordedDate,Q1,Q2\n"
        "Recorded Date,How likely are you to recommend us?,Why did you give that score?\n"
        '"{""ImportId"":""recordedDate""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'
        "2024-10-03,5,The helpline never answers.\n2024-10-04,10,Fitted on the same day.\n"
    )
    assert read(write("a.csv", export))["stars"].to_list() == [3, 5]


@pytest.mark.parametrize(
    ("cells", "ratings", "scale"),
    [
        (["4,5", "1,0", "n/a"], [4.5, 1, None], [1, 5]),
        (["4.0 out of 5 stars", "Rated 2 out of 5", "3 stars"], [4, 2, 3], [1, 5]),
        (["5つ星のうち4.0", "★★☆☆☆", "５"], [4, 2, 5], [1, 5]),
        (["FIVE", "two", "STAR_RATING_UNSPECIFIED"], [5, 2, None], [1, 5]),
        (["Very satisfied", "Neutral", "Dissatisfied"], [5, 3, 2], [1, 5]),
        (["Excellent", "Very good", "Terrible"], [5, 4, 1], [1, 5]),
        (["3/10", "4/10", "2/10"], [3, 4, 2], [1, 10]),
        (["80%", "35%", "100%"], [80, 35, 100], [0, 100]),
        ([7.1, 2.5, 9.6], [7.1, 2.5, 9.6], [1, 10]),
        ([0, 9, 7], [0, 9, 7], [0, 10]),
        ([0, 5, 3], [None, 5, 3], [1, 5]),
        ([50, 10, 40], [50, 10, 40], [10, 50]),
        ([True, False, None], [1, 0, None], [0, 1]),
        (["good", "bad", "offered"], [1, 0, None], [0, 1]),
    ],
)
def test_ratings_are_read_on_their_own_scale(cells, ratings, scale):
    frame = table(rating=cells)
    reviews = read(frame)
    assert (reviews["rating"].to_list(), roles(frame)["scale"]) == (ratings, scale)
    assert reviews["stars"][1] == pytest.approx(
        1 + 4 * (ratings[1] - scale[0]) / (scale[1] - scale[0])
    )


def test_a_scale_in_the_name_or_the_option_wins_over_the_range():
    assert read(table(**{"Score (0-10)": [5, 2]}))["stars"][0] == 3
    assert read(table(score=[5, 2]), scale="0-10")["stars"][0] == 3
    with pytest.raises(InputError, match="does not fit --scale 1-5"):
        read(table(score=[9, 8]), scale=(1, 5))


def test_the_rating_is_not_a_subscore_a_count_or_the_places_average():
    frame = table(
        hotel_id=[1, 1, 2, 2],
        rating=[4.4, 4.4, 3.9, 3.9],
        cleanliness_rating=[1, 2, 3, 4],
        helpful_score=[1, 0, 4, 2],
        location=[5, 4, 5, 3],
        stars=[5, 1, 2, 4],
    )
    assert (roles(frame)["rating"], roles(frame)["entity"]) == ("stars", "hotel_id")


def test_two_ratings_or_a_stray_value_stop_the_reading():
    with pytest.raises(InputError, match=r"'rating', 'score'.*--rating"):
        read(table(rating=[1, 5], score=[4, 2]))
    with pytest.raises(InputError, match="--scale"):
        read(table(rating=[1, 5, 55, 4]))
    assert read(table(rating=[1, 5, 55, 4]), scale="1-5")["rating"].to_list() == [1, 5, None, 4]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14T23:30:00-07:00",
        "14/03/2024",
        "3/14/24 11:30 PM",
        "14.03.2024",
        "2024/3/14",
        "2024年3月14日",
        "14-Mar-24",
        "Thu Mar 14 23:19:45 PDT 2024",
        "Reviewed in Canada on March 14, 2024",
        "martes, 14 de marzo de 2024",
        "03 14, 2024",
        "20240314",
        45365.75,
        1710417600,
        1710417600000,
    ],
)
def test_a_date_is_the_day_as_written(cell):
    assert read(table(date=[cell]))["date"][0] == date(2024, 3, 14)


def test_the_date_is_when_the_review_was_written():
    days = {
        name: [f"2024-03-1{n}"]
        for n, name in enumerate(["updated_at", "reply_date", "stay_date", "createdAt"])
    }
    assert roles(table(**days))["date"] == "createdAt"


def test_day_against_month_needs_evidence_or_the_option():
    frame = table(date=["01/02/2024", "03/04/2024"])
    with pytest.raises(InputError, match="--date-order"):
        read(frame)
    assert read(frame, date_order="mdy")["date"][0] == date(2024, 1, 2)
    assert read(frame, date="none")["date"].null_count() == 2
    assert read([frame, table(date=["25/02/2024"])])["date"][0] == date(2024, 2, 1)
    with pytest.raises(InputError, match="mixes day first"):
        read(table(date=["25/02/2024", "02/25/2024"]))


def test_a_later_row_that_contradicts_the_sample_is_never_misread():
    layout = pickle.loads(
        pickle.dumps(detect_layout(table(rating=[1, 5], date=["25/02/2024"] * 2)))
    )
    assert layout.apply(table(rating=[3], date=["01/02/2024"]))["date"][0] == date(2024, 2, 1)
    with pytest.raises(InputError, match="--scale"):
        layout.apply(table(rating=[9], date=["01/02/2024"]))
    with pytest.raises(InputError, match="--date-order"):
        layout.apply(table(rating=[3], date=["02/25/2024"]))


def test_files_of_one_layout_keep_their_own_scales_where_these_plainly_differ():
    stars, tens, few = table(rating=[1, 5, 4] * 5), table(rating=[10, 7, 1]), table(rating=[4])
    assert read([stars, tens])["stars"][1] == 5
    assert read([tens, few])["stars"][3] == pytest.approx(1 + 4 / 3)


def test_places_are_grouped_by_id_and_shown_by_name():
    frame = table(
        name=["Inn", "Inn", "Lodge"], place_id=[12.0, 12.0, 7.0], location=["a", "b", "c"]
    )
    assert read(frame).select("entity", "entity_name").row(0) == ("12", "Inn")
    assert read(table(branch=["North", "north ", "North"]))["entity"].n_unique() == 1


def test_reviewers_names_and_towns_are_never_places():
    frame = table(
        name=["Reviewer 1", "Reviewer 1", "Reviewer 2"],
        location=["Leeds, UK", "York, UK", "Bath, UK"],
    )
    source = open_source(frame)
    assert next(source.batches()).select("entity", "author").row(0) == (None, "Reviewer 1")
    assert "Reviewer" not in json.dumps(source.describe())


@pytest.mark.parametrize(
    ("column", "ids"),
    [
        ({"review_id": ["a1", "b2", "c3"]}, ["a1", "b2", "c3"]),
        (
            {"id": [900000000000000101, 900000000000000102]},
            ["900000000000000101", "900000000000000102"],
        ),
        ({"id": [1, 2, 3]}, [None] * 3),
        ({"id": ["p1", "p1", "p2"]}, [None] * 3),
        ({"user_id": ["a1", "b2", "c3"]}, [None] * 3),
        ({"review_id": ["9.5E+17", "430104729"]}, [None, "430104729"]),
    ],
)
def test_only_a_reviews_own_id_is_its_source_id(column, ids):
    assert read(table(**column))["source_id"].to_list() == ids


def test_ids_that_restart_in_each_export_are_no_ids():
    may = pl.DataFrame({"review_id": ["r1", "r2"], "text": TEXTS[:2]})
    june = pl.DataFrame({"review_id": ["r1", "r2"], "text": TEXTS[1:]})
    assert read([may, june])["source_id"].null_count() == 4


def test_kept_columns_are_unchanged_and_never_text(write):
    path = write(
        "a.csv",
        "comment,feedback,zip,rating\nHard bed.,very bad stay,00123,1\nFine.,good stay,04101,4\n",
    )
    reviews = read(path, keep=["feedback", "zip", "rating"])
    assert reviews["text"][0] == "Hard bed."
    assert reviews[:, -3:].to_dicts()[0] == {
        "feedback": "very bad stay",
        "zip": "00123",
        "source_rating": "1",
    }
    with pytest.raises(InputError, match="no column 'city'"):
        read(path, keep=["city"])


def test_options_name_columns_and_switch_roles_off():
    frame = table(Remark=TEXTS, title=["A", "B", "C"], rating=[1, 2, 5], hotel=["x"] * 3)
    found = roles(frame, text="remark", title="none", rating="none", entity="none")
    assert [value for value in found.values() if value] == [["Remark"]]
    with pytest.raises(InputError, match="no column 'stars' for --rating; found 'text'"):
        read(frame, rating="stars")


@pytest.mark.parametrize("error", ["#DIV/0!", "#¡DIV/0!", "#ДЕЛ/0!", "Err:502", "Fehler:504"])
def test_a_failed_formula_is_no_rating_and_leaves_the_scale_alone(error):
    assert read(table(rating=[error, "2", "4", "1"]))["stars"].to_list() == [None, 2, 4, 1]
