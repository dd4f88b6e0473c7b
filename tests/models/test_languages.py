import random
from functools import cache

import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from py3langid.langid import MODEL_FILE, LanguageIdentifier

import plaudit
from plaudit.models.foreign import learn_languages
from plaudit.models.language import NAMES, identify
from plaudit.text.buffers import Texts

WORDS = (
    "das Zimmer war sehr laut la chambre était propre 部屋は Соба је чиста soba je čista e\u0301"
)


@cache
def library():
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(NAMES.keys() & set(identifier.nb_classes))
    return identifier


@given(st.lists(st.text() | st.lists(st.sampled_from(WORDS.split())).map(" ".join), max_size=4))
@example(["", "Соба је чиста", "soba je čista"])
def test_the_kernel_agrees_with_py3langid(texts):
    for text, code, chance in zip(texts, *identify(texts), strict=True):
        ranked = dict(library().rank(text[:400].lower()))
        assert chance == pytest.approx(max(ranked.values()), abs=1e-3)
        assert chance == pytest.approx(ranked[code], abs=1e-3)


def test_languages_keep_their_rows_across_batches():
    texts = ["A fine room with a view of the old town."] * 40_000
    texts[39_000] = "Das Zimmer war sehr laut und das Frühstück leider auch noch kalt."
    scored = plaudit.score(texts).with_row_index().filter(pl.col("language") != "en")
    assert scored.select("index", "language", "label").rows() == [(39_000, "de", None)]


def rated(happy, unhappy, filler, language):
    rng = random.Random(language)
    rows = [
        (f"{happy if stars == 5 else unhappy} {' '.join(rng.choices(filler.split(), k=6))}", stars)
        for stars in (5.0, 1.0) * 120
    ]
    return pl.DataFrame(rows, ["text", "stars"], orient="row").with_columns(
        language=pl.lit(language)
    )


def test_unsurely_named_languages_share_one_model():
    mixed = "adipoli", "mosham", "padam ithu trailer aanu mass ikka poli alle"
    german = "Das Zimmer war schön", "Das Zimmer war schmutzig", "und auch für über nicht gestern"
    parts = rated(*mixed, "et"), rated(*mixed, "fi"), rated(*german, "de")
    _, reports = learn_languages(pl.concat(parts))
    assert {row["language"]: row["reviews"] for row in reports} == {"other": 480, "de": 240}


def test_a_reviews_own_stars_never_reach_its_score():
    reviews = rated("Es war schön", "Es war schmutzig", "und auch für über nicht gestern", "de")
    flipped = reviews.with_columns(reviews["stars"].scatter(0, 1.0))
    texts = Texts.from_series(reviews["text"])
    before, after = (learn_languages(r)[0]["de"].probabilities(texts) for r in (reviews, flipped))
    assert before[0].tolist() == after[0].tolist()
    assert before.tolist() != after.tolist()
