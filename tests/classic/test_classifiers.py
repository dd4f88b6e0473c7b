import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from plaudit import InputError
from plaudit.models import NBSVM, FrequencyLogistic, Lexicon, Logistic, NaiveBayes
from plaudit.models.labels import sentiment_of
from plaudit.models.opinion_words import load_lexicon
from plaudit.text import Vectorizer

LEARNERS = [NaiveBayes(ngram_range=(1, 2)), Logistic(), NBSVM(), FrequencyLogistic()]
every = pytest.mark.parametrize("model", [*LEARNERS, Lexicon()], ids=lambda m: type(m).__name__)
sentences = st.lists(st.sampled_from(["a", "b", "c", "not", "zoo"]), max_size=6).map(" ".join)
examples = st.lists(st.tuples(sentences, st.integers(0, 2)), max_size=12)
SEED = [("a b", 0), ("b", 1), ("c", 2)]


@every
def test_works_in_pipelines_and_cross_validation(model, polar):
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame["body"]), model)
    frame = pd.DataFrame({"body": polar[0]})
    assert cross_val_score(pipeline, frame, polar[1], cv=3, scoring="roc_auc").min() > 0.85


@every
def test_probabilities_cover_three_classes_and_odd_texts(model, reviews):
    model = clone(model).fit(reviews["text"], reviews["verdict"])
    texts = [
        "We had room 0. The toast, the eggs, the juice were excellent.",
        "We had room 1. The sink, the soap, the drain were terrible.",
        *(None, "", "unheard-of"),
    ]
    chances = model.predict_proba(texts)
    assert model.classes_.tolist() == ["negative", "neutral", "positive"]
    assert model.predict(texts)[:2].tolist() == ["positive", "negative"]
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert model.predict_proba([]).shape == (0, 3)


@every
@pytest.mark.parametrize(
    ("labels", "message"),
    [([1, 1], "two classes"), ([1], "one label for each"), (["pos", None], "missing")],
)
def test_bad_labels_are_refused(model, labels, message):
    with pytest.raises(InputError, match=message):
        clone(model).fit(["good", "bad"], labels)


@pytest.mark.parametrize("model", LEARNERS)
def test_predicting_needs_fitting(model):
    with pytest.raises(NotFittedError):
        model.predict(["good"])


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (NaiveBayes(-1), "alpha"),
        (NaiveBayes(preprocessing={"steem": True}), "preprocessing"),
        (Logistic(0), "C"),
        (Logistic(class_weight="even"), "class_weight"),
        (NBSVM(beta=2), "beta"),
        (FrequencyLogistic(n_iter=0), "n_iter"),
        (Lexicon(negation_window=-1), "negation_window"),
    ],
)
def test_a_bad_parameter_is_named(model, name):
    with pytest.raises(InputError, match=f"^{name} must"):
        model.fit(["good", "bad"], [1, 0])


def test_grid_search_finds_that_negation_needs_marking():
    texts, labels = ["good", "not good", "bad", "not bad"] * 4, [1, 0, 0, 1] * 4
    search = GridSearchCV(NaiveBayes(), {"preprocessing": [None, {"negation": True}]}, cv=2)
    assert search.fit(texts, labels).best_params_ == {"preprocessing": {"negation": True}}


def test_the_vectorizer_feeds_other_classifiers(polar):
    search = GridSearchCV(make_pipeline(Vectorizer(), LinearSVC()), {"vectorizer__stem": [True]})
    assert search.fit(*polar).best_score_ > 0.95


@settings(derandomize=True, deadline=None, max_examples=30)
@given(examples, st.floats(0.01, 3), st.booleans(), st.booleans())
def test_naive_bayes_equals_scikit_learns(rows, alpha, binary, fit_prior):
    texts, labels = map(list, zip(*SEED, *rows, strict=True))
    theirs = make_pipeline(
        CountVectorizer(analyzer=str.split, binary=binary),
        MultinomialNB(alpha=alpha, fit_prior=fit_prior),
    )
    ours = NaiveBayes(alpha, binary=binary, fit_prior=fit_prior).fit(texts, labels)
    asked = [*texts, "a a new"]
    expected = theirs.fit(texts, labels).predict_proba(asked)
    np.testing.assert_allclose(ours.predict_proba(asked), expected, rtol=1e-9)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(examples, st.booleans())
def test_batches_add_up_to_one_fit(rows, binary):
    texts, labels = map(list, zip(*SEED, *rows, strict=True))
    whole = NaiveBayes(binary=binary, ngram_range=(1, 2))
    parts = clone(whole)
    for i in range(0, len(texts), 2):
        parts.partial_fit(texts[i : i + 2], labels[i : i + 2], classes=[0, 1, 2])
    np.testing.assert_array_equal(parts.feature_count_, whole.fit(texts, labels).feature_count_)
    np.testing.assert_allclose(parts.predict_proba(texts), whole.predict_proba(texts))


def test_a_later_batch_cannot_bring_a_new_class():
    with pytest.raises(InputError, match="Unknown labels"):
        NaiveBayes().partial_fit(["a", "b"], [0, 1]).partial_fit(["c"], [2])


def test_unsmoothed_bayes_rules_classes_out_and_falls_back_on_priors():
    model = NaiveBayes(0).fit(["a", "a", "a", "b"], [0, 0, 0, 1])
    np.testing.assert_allclose(model.predict_proba(["b", "a b"]), [[0, 1], [0.75, 0.25]])
    assert model.largest_weights(1)["ngram"].to_list() == ["a", "b"]


def test_a_long_text_does_not_underflow():
    model = NaiveBayes().fit(["good day", "bad day"], [1, 0])
    assert model.predict_proba(["day " * 50_000 + "good"])[0, 1] == pytest.approx(2 / 3)


@pytest.mark.parametrize("weighting", ["binary", "count", "tfidf"])
def test_logistic_matches_scikit_learn_with_class_weights(weighting, polar):
    shared = {"C": 1, "class_weight": {"negative": 4, "positive": 1}}
    ours = Logistic(weighting=weighting, **shared).fit(*polar)
    matrix = ours.vectorizer_.transform(polar[0])
    expected = LogisticRegression(tol=1e-8, **shared).fit(matrix, polar[1]).predict_proba(matrix)
    np.testing.assert_allclose(ours.predict_proba(polar[0]), expected, atol=0.01)


def test_nbsvm_follows_the_papers_formulas(polar):
    ours = NBSVM().fit(*polar)
    held, good = ours.vectorizer_.transform(polar[0]).toarray(), polar[1] == "positive"
    p, q = 1 + held[good].sum(axis=0), 1 + held[~good].sum(axis=0)
    features = held * np.log((p / p.sum()) / (q / q.sum()))
    svm = LinearSVC(tol=1e-6).fit(features, good)
    weights = 0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0]
    expected = features @ weights + 0.25 * svm.intercept_
    np.testing.assert_allclose(ours.decision_function(polar[0]), expected, atol=0.01)


def test_gradient_descent_reaches_the_best_three_weights(polar):
    labels = np.where(np.arange(len(polar[1])) % 7, polar[1], "negative")
    model = FrequencyLogistic().fit(polar[0], labels)
    features = model.features(polar[0])
    best = LogisticRegression(C=1e9, solver="newton-cholesky").fit(features[:, 1:], labels)
    assert model.cost_curve_[0] == pytest.approx(np.log(2))
    assert np.diff(model.cost_curve_).max() < 1e-12
    np.testing.assert_allclose(model.coef_[0], [*best.intercept_, *best.coef_[0]], rtol=0.02)


def test_the_lexicon_reverses_words_within_the_window():
    texts = ["good", "not so good", "not at all so good", "not bad, good", "not late but good"]
    assert Lexicon({"Good": 1, "bad": -2}).totals(texts).tolist() == [1, -1, 1, 3, 1]
    assert Lexicon({"good": 1}, negation_window=0).totals(["not good"]).tolist() == [1]


def test_the_lexicon_answers_in_the_users_classes_and_ties_go_to_the_commoner():
    model = Lexicon().fit(["a", "b", "c"], pl.Series([False, True, True]))
    assert model.predict(["awful", "lovely", "a table"]).tolist() == [False, True, True]
    with pytest.raises(InputError, match="Unknown labels"):
        Lexicon().fit(["a", "b"], ["spam", "ham"])


def test_a_users_word_list_is_read_from_a_file(tmp_path):
    path = tmp_path / "words.csv"
    path.write_text('word,polarity\n# mine\nsnappy,positive\n"laggy",-2\n:(\t-1\nso so,0\n')
    with pytest.warns(UserWarning, match="so so"):
        model = Lexicon(path, preprocessing={"stem": True}).fit()
    assert model.totals(["Snappy", "laggy :("]).tolist() == [1, -3]
    path.write_text("snappy,1\nlaggy\n")
    with pytest.raises(InputError, match=r"no weight for.*laggy"):
        Lexicon(path).fit()


def test_the_bundled_list_is_spelt_as_the_tokeniser_spells():
    words = load_lexicon()
    assert len(words) > 1000
    assert Vectorizer().tokenize(list(words)) == [[word] for word in words]


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (["Positive", "neutral", "NEG"], [2, 1, 0]),
        (np.array([False, True]), [0, 2]),
        ([0.0, 1.0], [0, 2]),
        ([-1, 1], [0, 2]),
        (["-1", "0", "1"], [0, 1, 2]),
        ([0, 1, 2], [0, 1, 2]),
        ([1, 5], [0, 2]),
    ],
)
def test_classes_are_read_as_sentiment(classes, expected):
    assert sentiment_of(classes) == expected


@pytest.mark.parametrize("classes", [["spam", "pos"], [1, 2], [1, 2, 3], [0, 4], [1, 10]])
def test_doubtful_classes_are_refused(classes):
    with pytest.raises(InputError, match="Unknown labels"):
        sentiment_of(classes)
