"""Generated reviews with three subjects and known opinion words."""

import json

import numpy as np
import polars as pl
import pytest

from plaudit.cli import main

SUBJECTS = (
    ["breakfast", "coffee", "eggs", "toast", "juice", "buffet"],
    ["shower", "towels", "sink", "toilet", "soap", "drain"],
    ["station", "metro", "bus", "airport", "taxi", "tram"],
)
VERDICTS = {
    1: ["terrible", "awful", "not good"],
    3: ["average", "ordinary", "so-so"],
    5: ["excellent", "wonderful", "not bad"],
}


@pytest.fixture(scope="session")
def subjects():
    return SUBJECTS


@pytest.fixture(scope="session")
def reviews():
    """Reviews of the bathroom (subject 1) are the unhappy ones."""
    rng, rows = np.random.default_rng(0), []
    for number in range(300):
        subject = number % 3
        stars = 3 if number % 10 == 9 else 1 if subject == 1 else 5
        if number % 4 == 0:  # the subject alone must not give the stars away
            stars = 6 - stars
        things = ", the ".join(rng.choice(SUBJECTS[subject], 3, replace=False))
        text = f"We had room {number}. The {things} were {rng.choice(VERDICTS[stars])}."
        label = {1: "negative", 3: "neutral", 5: "positive"}[stars]
        rows.append({"text": text, "rating": stars, "verdict": label, "subject": subject})
    return pl.DataFrame(rows)


@pytest.fixture(scope="session")
def polar(reviews):
    """The texts and labels of the negative and positive reviews."""
    chosen = reviews.filter(pl.col("rating") != 3)
    return chosen["text"].to_list(), np.array(chosen["verdict"].to_list())


@pytest.fixture
def reviews_csv(reviews, tmp_path):
    reviews.drop("subject").write_csv(tmp_path / "reviews.csv")
    return tmp_path / "reviews.csv"


@pytest.fixture
def run(capsys):
    """Run a command, check its exit status, and give its output (its error, if it fails)."""

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        if status:
            return printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return run
