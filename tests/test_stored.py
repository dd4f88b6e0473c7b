"""Files that released versions wrote. They must open for good, so never write them again."""

from pathlib import Path

import polars as pl
import pytest

import plaudit

STORED = Path(__file__).parent / "stored" / "format-1"


@pytest.mark.parametrize("name", ["naive-bayes", "logistic", "nbsvm", "hidden-crf-scratch"])
def test_saved_models_still_know_their_words(name):
    scored = plaudit.score(["A zorbic room", "A glumpy room"], model=STORED / f"{name}.model")
    assert scored["score"].sign().to_list() == [1, -1]


def test_a_result_folder_still_serves_as_like():
    reviews = pl.DataFrame({"text": ["The treadmill is broken", "The kit is zorbic"]})
    result = plaudit.analyze(reviews, like=STORED / "result")
    assert result.summary["model"] == "adapted"
    assert result.mentions.select("aspect", "label").rows() == [
        ("kit", "negative"),
        ("kit", "positive"),
    ]
    assert len(result.topics) > 1
