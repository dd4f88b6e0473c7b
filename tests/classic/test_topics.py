import subprocess
import sys
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix
from sklearn.decomposition import NMF
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from plaudit import InputError
from plaudit.models import Topics, nmf, topic_table
from plaudit.models.telling import telling_words
from plaudit.models.topic_model import coherence


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_planted_subjects_and_their_number_are_found(method, reviews, subjects):
    model = Topics(method=method, n_words=6).fit(reviews["text"])
    assert sorted(map(sorted, model.top_words_)) == sorted(map(sorted, subjects))
    assert model.coherence_ == max(model.coherence_by_size_.values())
    shares = model.transform(["Burnt toast and cold coffee", "Unheard of", None])
    assert "toast" in model.top_words_[shares[0].argmax()]
    np.testing.assert_allclose(shares.sum(axis=1), [1, 0, 0])


@pytest.mark.parametrize("method", ["nmf", "lda"])
def test_a_seed_fixes_the_topics(method, reviews):
    first, second = (Topics(5, method=method).fit(reviews["text"]) for _ in range(2))
    np.testing.assert_array_equal(first.components_, second.components_)


def test_topics_are_features_in_a_pipeline(reviews):
    pipeline = make_pipeline(Topics(3), LogisticRegression())
    assert cross_val_score(pipeline, reviews["text"].to_list(), reviews["subject"], cv=2).min() == 1


def test_the_factorisation_is_as_close_as_scikit_learns():
    rng = np.random.default_rng(0)
    dense = rng.poisson(rng.gamma(0.3, size=(200, 5)) @ rng.gamma(0.3, size=(5, 80))).astype(float)
    [topics] = nmf.factorise(csr_matrix(dense), [5], seed=0)
    error = np.linalg.norm(dense - nmf.project(csr_matrix(dense), topics) @ topics)
    assert error < 1.02 * NMF(5, max_iter=1000).fit(dense).reconstruction_err_


def test_coherence_is_mean_npmi():
    held = np.random.default_rng(0).random((50, 4)) < 0.5
    both = {(a, b): (held[:, a] & held[:, b]).mean() for a, b in combinations([0, 1, 3], 2)}
    alone = held.mean(axis=0)
    expected = np.mean([np.log(p / alone[a] / alone[b]) / -np.log(p) for (a, b), p in both.items()])
    assert coherence(csr_matrix(3 * held), [[3, 0, 1]]) == pytest.approx([expected])


def test_plurals_join_singulars_and_filler_is_left_out():
    texts = ["Really great towels, 2 towel rails", "We got towels", "Buses, a bus, batteries"] * 4
    assert set(Topics(2).fit(texts).subjects_.names) == {"towels", "rails", "bus", "batteries"}


def test_the_table_averages_what_is_known(reviews):
    model = Topics(3).fit(reviews["text"])
    stars = reviews["rating"].cast(float).scatter(range(0, 300, 7), None)
    table = topic_table(model, reviews["text"], stars)
    [bathroom] = table.filter(pl.col("words").list.contains("sink")).to_dicts()
    assert bathroom["mean_rating"] == pytest.approx(stars.filter(reviews["subject"] == 1).mean())
    assert (bathroom["reviews"], bathroom["share"], bathroom["sentiment"]) == (100, 1 / 3, None)


@pytest.mark.parametrize("texts", [[], ["Thin walls, loud street"] * 3, ["Great!", None] * 50])
def test_too_little_text_is_refused(texts):
    with pytest.raises(InputError, match="Too little text"):
        Topics().fit(texts)


@pytest.mark.parametrize("options", [{"method": "lsa"}, {"n_topics": 0}, {"n_words": 1}])
def test_a_bad_option_is_named(options, reviews):
    with pytest.raises(InputError, match=next(iter(options))):
        Topics(**options).fit(reviews["text"])


def test_telling_words_are_the_planted_ones(reviews):
    table = telling_words(reviews["text"], reviews["rating"], top=3)
    assert {
        group: set(phrases) for group, phrases in table.group_by("group").agg("phrase").rows()
    } == {
        "happy": {"excellent", "wonderful", "not bad"},
        "unhappy": {"terrible", "awful", "not good"},
    }
    awful = table.row(by_predicate=pl.col("phrase") == "awful", named=True)
    assert (awful["happy"], awful["unhappy"]) == (0, reviews["text"].str.contains("awful").sum())
    assert awful["clear"]
    assert awful["log_odds"] < 0


def test_shuffled_stars_give_nothing_clear(reviews):
    tables = (telling_words(reviews["text"], reviews["rating"].shuffle(seed)) for seed in range(20))
    assert sum(table["clear"].any() for table in tables) <= 2


@pytest.mark.parametrize("stars", [[], [5, 5, 5], [None, None, None]])
def test_nothing_tells_without_both_groups(stars):
    assert telling_words(["Thin walls"] * len(stars), stars).shape == (0, 7)


def test_the_cores_do_not_import_scikit_learn():
    modules = ", ".join(f"plaudit.models.{n}" for n in ("topic_model", "telling", "storage"))
    check = f"import sys, {modules}; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
