import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from plaudit import InputError
from plaudit.text import Vectorizer

PIECES = ["a", "ab", "b", "Rooms", "room", "not", "but", "é", "好", ":)", ",", "10", "@x", "RT"]
corpora = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join), max_size=8)


def peer(weighting, **options):
    given_tokens = {"preprocessor": list, "tokenizer": list, "token_pattern": None, **options}
    if weighting == "tfidf":
        return TfidfVectorizer(**given_tokens)
    given_tokens.pop("sublinear_tf", None)
    return CountVectorizer(binary=weighting == "binary", **given_tokens)


def assert_same(ours, theirs, fitted, unseen):
    pairs = [
        (ours.fit_transform(fitted), theirs.fit_transform(ours.tokenize(fitted))),
        (ours.transform(unseen), theirs.transform(ours.tokenize(unseen))),
    ]
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()
    for got, expected in pairs:
        assert got.shape == expected.shape
        assert abs(got - expected).max() < 1e-12


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    corpora,
    corpora,
    st.sampled_from(["binary", "count", "tfidf"]),
    st.fixed_dictionaries(
        {
            "ngram_range": st.sampled_from([(1, 1), (1, 2), (2, 2), (1, 3), (2, 4)]),
            "min_df": st.integers(1, 2),
            "sublinear_tf": st.booleans(),
        }
    ),
    st.dictionaries(
        st.sampled_from(["stem", "negation", "lowercase", "punctuation"]), st.booleans()
    ),
)
def test_matrices_equal_scikit_learns(fitted, unseen, weighting, options, preprocessing):
    ours = Vectorizer(weighting=weighting, **options, **preprocessing)
    assert_same(ours, peer(weighting, **options), [*fitted, "a b", "a b"], [*unseen, "b a zebra"])


@pytest.mark.parametrize("threads", ["1", "3"])
def test_many_batches_equal_scikit_learn_at_any_thread_count(threads, monkeypatch):
    monkeypatch.setenv("PLAUDIT_THREADS", threads)
    numbers = np.random.default_rng(0).zipf(1.3, (500, 60))
    texts = [" ".join(f"{'word' * 9}{n}" for n in row) for row in numbers]
    options = {"ngram_range": (1, 2), "max_df": 0.9}
    assert_same(Vectorizer(**options), peer("tfidf", **options), texts, texts[::-1])


def test_the_vocabulary_limit_keeps_the_commonest():
    ours, theirs = Vectorizer(max_features=2), peer("tfidf", max_features=2)
    assert_same(ours, theirs, ["z z z z b", "a c c c", "a"], ["a z"])
    assert ours.get_feature_names_out().tolist() == ["c", "z"]


TWEET = "RT @Ann: Didn't like the towels but loved it! :) 😀 http://t.co/x"


@pytest.mark.parametrize(
    ("options", "terms"),
    [
        ({}, "didnt like the towels but loved it :) 😀"),
        ({"lowercase": False, "stop_words": ["didn't"]}, "like the towels but loved it :) 😀"),
        ({"remove_handles": False}, "rt @ann didnt like the towels but loved it :) 😀"),
        ({"remove_urls": False, "emoticons": False}, "didnt like the towels but loved it //"),
        ({"punctuation": True}, ": didnt like the towels but loved it ! :) 😀"),
        ({"stop_words": "english", "stem": True}, "didnt like towel love :) 😀"),
        ({"negation": True}, "didnt like_NEG the_NEG towels_NEG but loved it :) 😀"),
        ({"negation": 1}, "didnt like_NEG the towels but loved it :) 😀"),
    ],
)
def test_preprocessing_options(options, terms):
    assert Vectorizer(**options).tokenize([TWEET]) == [terms.split()]


def test_negation_ends_at_a_mark_a_line_and_a_text():
    terms = Vectorizer(negation=True).tokenize(["no wifi, pool", "no\npool", "not", "good"])
    assert terms == [["no", "wifi_NEG", "pool"], ["no", "pool"], ["not"], ["good"]]


def test_case_can_be_kept_and_rt_is_a_word_in_mid_sentence():
    assert Vectorizer(lowercase=False).tokenize(["On Rt 66"]) == [["On", "Rt", "66"]]


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, pa.array, iter])
def test_any_column_works_and_a_missing_text_is_a_row_of_zeros(column):
    matrix = Vectorizer(weighting="count").fit_transform(column(["b a b", None, ""]))
    assert matrix.toarray().tolist() == [[1, 2], [0, 0], [0, 0]]


def test_a_used_vectorizer_pickles_and_takes_no_texts():
    vectorizer = Vectorizer().fit(["a b"])
    assert vectorizer.transform([]).shape == (0, 2)
    assert pickle.loads(pickle.dumps(vectorizer)).transform(["b"]).toarray().tolist() == [[0, 1]]


@pytest.mark.parametrize(
    "options",
    [
        {"weighting": "bm25"},
        {"ngram_range": (2, 1)},
        {"ngram_range": 2},
        {"min_df": 1.5},
        {"min_df": 9},
        {"max_features": 0},
        {"stop_words": "french"},
        {"negation": "yes"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Vectorizer(**options).fit(["some text"])


def test_bad_use_is_refused():
    with pytest.raises(InputError, match="one string"):
        Vectorizer().fit("some text")
    with pytest.raises(InputError, match="No terms"):
        Vectorizer().fit([])
    with pytest.raises(NotFittedError):
        Vectorizer().transform(["some text"])
