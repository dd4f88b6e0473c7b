import random
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from sklearn.model_selection import cross_val_score

import plaudit
from plaudit.models import DocumentAsSentences, HiddenCRF, VoteFlip, chain, crf_kernels, save
from plaudit.models.adaptation import adapt, folds_of
from plaudit.models.builtin import Encoded
from plaudit.models.chain import Chain, Corpus
from plaudit.text.buffers import Texts

PATHS = {n: list(product(range(3), repeat=n)) for n in range(1, 5)}


def path_scores(emissions, links, priors):
    """By brute force: the score of every path under every class."""
    return np.array(
        [
            [
                priors[y]
                + sum(
                    emissions[i, s] + np.log(links[y, (3, *path)[i], s]) for i, s in enumerate(path)
                )
                for path in PATHS[len(emissions)]
            ]
            for y in range(3)
        ]
    )


@given(st.integers(1, 4), st.integers(0, 10**6))
def test_inference_agrees_with_enumeration(n, seed):
    rng = np.random.default_rng(seed)
    emissions, links, priors = (
        rng.normal(0, 2, (n, 3)),
        rng.random((3, 4, 3)) + 0.01,
        rng.normal(size=3),
    )
    model, scores = (
        Chain(np.zeros((2, 3), np.float32), links, priors, False),
        path_scores(emissions, links, priors),
    )
    marginals, weights = model.infer(emissions, np.array([0, n]))
    chances = np.exp(scores - logsumexp(scores))
    assert np.exp(weights[0] - logsumexp(weights)) == pytest.approx(chances.sum(axis=1))
    assert marginals == pytest.approx(np.tensordot(chances.sum(axis=0), np.eye(3)[PATHS[n]], 1))
    best, _ = model.infer(emissions, np.array([0, n]), viterbi=True)
    assert tuple(best.argmax(axis=1)) == PATHS[n][scores.max(axis=0).argmax()]


@pytest.mark.parametrize("hard", [False, True])
def test_the_gradient_agrees_with_finite_differences(hard):
    rng, links, priors = np.random.default_rng(0), chain.transitions(), np.zeros(3)
    corpus = Corpus(
        np.arange(10, dtype=np.int32),
        np.array([0, 2, 3, 5]),
        np.array([0, 3]),
        rng.normal(size=(3, 3)),
        4,
    )
    total = np.max if hard else logsumexp

    def likelihood(weights):
        emissions = Chain(weights, links, priors, False).sentence_emissions(corpus)
        by_class = total(path_scores(emissions, links, priors), axis=1)
        return by_class[0] - logsumexp(by_class)

    # With a huge history, AdaGrad's step is the plain gradient.
    table = np.zeros((16, 5), np.float32)
    table[:, 3] = 1e10
    one, scratch = np.array([0]), (np.empty((3, 3)), np.empty((3, 3, 3)), np.empty((2, 3)))
    crf_kernels.learn(
        *corpus[:4], one, np.ones(3), one, links, priors, hard, 1e5, 0.0, table, *scratch
    )
    assert np.abs(table[:10, :3]).max() > 0.01
    for row, label in product(range(10), range(3)):
        nudge = np.zeros((16, 3), np.float32)
        nudge[row, label] = 1e-3
        assert table[row, label] == pytest.approx(
            (likelihood(nudge) - likelihood(-nudge)) / 2e-3, abs=1e-3
        )


def made_up(count, good, bad, frames, seed=0):
    """Reviews whose only clue is a word that no English model knows the tone of."""
    rng, rows = random.Random(seed), []
    for n in range(count):
        happy = n % 3 > 0
        sentences = [
            rng.choice(frames).format(rng.choice(good if happy else bad)) for _ in range(2)
        ]
        filler = " ".join(rng.choices(["north", "table", "paper", "green", "seven", "door"], k=5))
        rows.append((" ".join(sentences) + f" It is by the {filler}.", 5 if happy else 1))
    return pl.DataFrame(rows, ["text", "rating"], orient="row")


JARGON = made_up(
    900,
    ["linear", "planar", "oval", "metric", "lateral"],
    ["radial", "axial", "square", "wooden", "vertical"],
    ["The brakes are {}.", "It has a {} frame."],
)


@pytest.mark.parametrize("settings", [{}, {"base": None}, {"base": None, "estimation": "hard"}])
def test_sentence_classes_are_learnt_from_stars(settings, tmp_path):
    model = HiddenCRF(**settings).fit(JARGON["text"], JARGON["rating"])
    documents = [["The brakes are radial.", "It has a axial frame."], ["The brakes are linear."]]
    scored = plaudit.score_sentences(documents, model=model)
    assert scored["label"].to_list() == ["negative", "negative", "positive"]
    assert model.decode([" ".join(documents[0]), ""]) == [["negative"] * 2, []]
    assert plaudit.score_sentences(documents, model=save(model, tmp_path / "m")).equals(scored)


def test_a_complaint_within_a_glowing_review_survives(demo):
    model = HiddenCRF().fit(demo["text"], demo["rating"])
    review = ["Wonderful stay.", "The staff were lovely.", "The carpet was filthy.", "Great value."]
    assert plaudit.score_sentences([review], model=model)["label"][2] == "negative"


@pytest.mark.parametrize(
    "model", [HiddenCRF(), DocumentAsSentences(), DocumentAsSentences(inherit=True)]
)
def test_estimators_cross_validate_on_stars(model):
    assert (
        cross_val_score(model, JARGON["text"].to_list(), JARGON["rating"].to_numpy(), cv=2).min()
        > 0.95
    )


@pytest.mark.parametrize(
    ("stars", "message"), [([5, 4], "two classes"), ([0, 9], "1 to 5"), ([1], "one label")]
)
def test_bad_stars_are_refused(stars, message):
    with pytest.raises(plaudit.InputError, match=message):
        HiddenCRF().fit(["a", "b"], stars)


def test_vote_flip_counts_and_flips():
    model = VoteFlip({"good": 1, "bad": -1})
    texts = ["good good bad", "not good", "never not good", "good bad", "Good. Bad. Bad."]
    assert model.predict(texts).tolist() == [
        "positive",
        "negative",
        "positive",
        "neutral",
        "negative",
    ]


def test_analyze_learns_the_customers_vocabulary_unless_told_not_to():
    learnt = plaudit.analyze(JARGON).summary["adaptation"]
    assert learnt["kept"]
    assert {"radial", "axial"} & set(learnt["words"]["negative"])
    assert not plaudit.analyze(JARGON, no_adapt=True).summary["adaptation"]["kept"]


def test_shuffled_stars_teach_nothing():
    shuffled = JARGON.with_columns(pl.col("rating").shuffle(seed=1))
    assert not plaudit.analyze(shuffled).summary["adaptation"]["kept"]


def test_a_reviews_own_stars_never_reach_its_scores():
    batch, stars = Encoded.of(Texts.from_series(JARGON["text"])), JARGON["rating"].to_numpy() * 1.0
    changed = np.flatnonzero(folds_of(batch.parsed, 2) == 0)[:30]
    other_stars = stars.copy()
    other_stars[changed] = 6 - stars[changed]
    first, second = (adapt([batch], each)[0].score_encoded(batch) for each in (stars, other_stars))
    own = np.isin(batch.parsed.reviews, changed)
    assert np.array_equal(first.sentences[own], second.sentences[own])
    assert np.array_equal(first.reviews[changed], second.reviews[changed])
    assert not np.array_equal(first.sentences, second.sentences)


def test_another_language_is_learnt_from_its_own_stars():
    rng = random.Random(0)
    words = {5: "部屋はとても綺麗で快適でした", 1: "部屋は汚くて最悪でした"}
    rows = [(words[s] + "".join(rng.choices("あいうえおかきくけこ", k=6)), s) for s in (5, 1) * 150]
    result = plaudit.analyze(pl.DataFrame(rows, ["text", "rating"], orient="row"))
    assert result.reviews["label"].to_list() == ["positive", "negative"] * 150
    assert set(result.reviews["status"]) == {"other_language"}
    assert result.summary["language_models"][0]["accuracy"] == 1
    assert result.mentions.is_empty()


def test_the_command_saves_a_model_that_others_accept(cli, tmp_path):
    JARGON.write_csv(tmp_path / "bikes.csv")
    assert (
        cli("train", tmp_path / "bikes.csv", "--method", "hidden-crf", "-o", tmp_path / "m")[0] == 0
    )
    assert isinstance(plaudit.load(tmp_path / "m"), HiddenCRF)
    assert (
        "Overall: negative"
        in cli("explain", "The brakes are radial.", "--model", tmp_path / "m")[1]
    )
    assert plaudit.analyze(JARGON, model=tmp_path / "m").summary["model"] == "HiddenCRF"
