import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import plaudit
from plaudit.models.builtin import Encoded, asset
from plaudit.text.buffers import Texts

POSITIVE = [
    "The staff were friendly and the room was clean",
    "The bathroom was never dirty",
    "Not noisy at all, very peaceful",
    "The pastries were amaaaazing",
    "These socks 😍😍",
    "A year of daily use and no problems.",
    "I can't praise the team enough.",
]
NEGATIVE = [
    "The staff were not friendly",
    "Not a good stay, the room was dirty",
    "Poor wifi and a cold shower",
    "Would not recommend, rude staff",
    "Amazing view but the breakfast was disappointing and the service slow",
    "I wouldn’t buy this toaster again.",
    "THIS CASE IS NOT WORTH IT",
    "Parcel came today 😡",
    "The chair looks lovely but it broke within a week.",
]
NEUTRAL = ["The switch is on the left side.", "We arrived on Tuesday at noon."]


@pytest.mark.parametrize(
    ("texts", "label"), [(POSITIVE, "positive"), (NEGATIVE, "negative"), (NEUTRAL, "neutral")]
)
def test_labels(texts, label):
    assert dict(zip(texts, plaudit.score(texts)["label"], strict=True)) == dict.fromkeys(
        texts, label
    )


def test_the_kernel_agrees_with_a_plain_gru():
    w, batch = asset("sentences"), Encoded.of(Texts.from_strings(POSITIVE + NEGATIVE + NEUTRAL))
    bounds = batch.parsed.bounds
    for s in range(len(bounds) - 1):
        ids, states = batch.ids[bounds[s] : bounds[s + 1]], []
        for way in range(2):
            state, seen = np.zeros(32), []
            for word in ids[::-1] if way else ids:
                vector = w["embedding"][word] * w["embedding_scale"][word]
                x = (w["input_weight"][way] @ vector + w["input_bias"][way]).reshape(3, 32)
                h = (w["state_weight"][way] @ state + w["state_bias"][way]).reshape(3, 32)
                reset, keep = 1 / (1 + np.exp(-x[:2] - h[:2]))
                state = keep * state + (1 - keep) * np.tanh(x[2] + reset * h[2])
                seen.append(state)
            states.append(seen)
        pooled = np.concatenate([np.max(states, axis=1), np.mean(states, axis=1)]).ravel()
        hidden = np.maximum(w["hidden_weight"] @ pooled + w["hidden_bias"], 0)
        assert batch.outputs[s, :3] == pytest.approx(
            w["output_weight"] @ hidden + w["output_bias"], abs=0.05
        )


def test_scores_do_not_depend_on_batches_or_threads(demo, monkeypatch):
    texts = demo["text"].to_list() * 5
    together = plaudit.score(texts)
    assert pl.concat(plaudit.score([text]) for text in texts[:40]).equals(together[:40])
    monkeypatch.setenv("PLAUDIT_THREADS", "1")
    assert plaudit.score(texts).equals(together)


@pytest.mark.parametrize(
    "column", [list, tuple, iter, lambda x: np.array(x, object), pd.Series, pl.Series, pa.array]
)
def test_any_kind_of_column(column):
    scored = plaudit.score(column(["Superb!", None, " ", "Awful."]))
    assert scored["label"].to_list() == ["positive", None, None, "negative"]
    assert scored["score"].equals(scored["p_positive"] - scored["p_negative"])


@pytest.mark.parametrize("copies", [1, 20])
def test_odd_values_never_crash(copies):
    odd = [float("nan"), pd.NA, 5, "Warm scarf \ud83d", "!" * 50_000, "😍🔥" * 5000, "a." * 20_000]
    missing = plaudit.score(odd * copies)["label"].is_null().to_list()
    assert missing[:6] == [True, True, False, False, False, False]


def test_no_texts_give_an_empty_frame_with_the_columns():
    assert plaudit.score([]).schema == plaudit.score(["Fine"] * 20).schema
    assert plaudit.score_sentences([]).is_empty()
    assert plaudit.split([]).columns == ["review", "start", "end", "text"]


@pytest.mark.parametrize("wrong", ["one string", pl.DataFrame({"text": ["a"]}), [["nested"]], 5])
def test_what_is_not_a_column_of_texts_is_refused(wrong):
    with pytest.raises(plaudit.InputError):
        plaudit.score(wrong)


def test_other_languages_are_named_and_not_scored():
    texts = [
        "Das Zimmer war leider sehr schmutzig und das Personal unfreundlich.",
        "La chambre était très propre et le personnel vraiment accueillant.",
        "部屋はとても綺麗でした。",
        "Nice",
        "Ikea Ektorp sofa",
    ]
    scored = plaudit.score(texts)
    assert scored["language"].to_list() == ["de", "fr", "ja", "en", "en"]
    assert scored["label"].is_null().to_list() == [True, True, True, False, False]


def test_sentences_keep_their_rows_when_some_are_blank():
    scored = plaudit.score_sentences([["Superb.", "", None], [], ["Awful."]])
    assert scored["label"].to_list() == ["positive", None, None, "negative"]
    with pytest.raises(plaudit.InputError, match="list of sentences"):
        plaudit.score_sentences(["not a list"])


def test_any_fitted_classifier_can_be_the_model():
    model = make_pipeline(CountVectorizer(), LinearSVC())
    with pytest.raises(plaudit.InputError, match="not a fitted"):
        plaudit.score(["up"], model=model)
    model.fit(["zig", "zag"], ["pos", "neg"])
    assert plaudit.score(["zag", "zig"], model=model)["score"].to_list() == [-1, 1]
