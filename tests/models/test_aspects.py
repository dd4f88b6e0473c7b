import polars as pl
import pytest

import plaudit
from plaudit.models.alerts import AlertFinder
from plaudit.models.aspect_sets import BUILT_IN, load_aspects, packaged
from plaudit.text.buffers import Texts
from plaudit.text.clauses import clauses_of
from plaudit.text.sentences import parse


def mentions(text, aspects="hotel"):
    clauses = plaudit.explain(text, aspects=aspects)["clauses"]
    return [(aspect, clause["label"]) for clause in clauses for aspect in clause["aspects"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Amazing view but the breakfast was disappointing and the service slow",
            [("view", "positive"), ("breakfast", "negative"), ("service", "negative")],
        ),
        ("Small room, amazing service", [("room", "negative"), ("service", "positive")]),
        ("We could hear every word next door", [("noise", "negative")]),
        ("Room service was excellent", [("service", "positive")]),
        ("The room was lovely but far too small", [("room", "positive"), ("room", "negative")]),
    ],
)
def test_mentions(text, expected):
    assert mentions(text) == expected


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The bed was hard and the shower cold", "hotel"),
        ("Our waiter forgot the dessert", "restaurant"),
        ("I bought this and the battery died", "product"),
        ("The app crashes at login", "app"),
    ],
)
def test_the_set_is_chosen_from_the_text(text, name):
    assert plaudit.explain(text)["aspect_set"] == name


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_saved_set_reads_back_unchanged(name, tmp_path):
    (tmp_path / "set.toml").write_text(load_aspects(name).to_toml(), "utf-8")
    assert load_aspects(tmp_path / "set.toml") == load_aspects(name)


def test_a_users_own_set(tmp_path):
    (tmp_path / "gym.toml").write_text('[aspects]\nkit = ["Treadmill", "rowing machine"]')
    assert mentions("The rowing machines are broken", tmp_path / "gym.toml") == [
        ("kit", "negative")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("not toml", "cannot be used"),
        ("name = 'x'", "no aspects"),
        ("[aspects]\nkit = 'bike'", "must be a list"),
        ("[aspects.kit]\nword = ['bike']", "unknown key 'word'"),
        ("[aspects]\nkit = ['a|']", "empty phrase"),
        ("[aspects.kit]\nlearned = 'x'", "No detector"),
        ("format_version = 2\n[aspects]\nkit = ['a']", "newer"),
    ],
)
def test_a_bad_set_says_what_is_wrong(tmp_path, content, message):
    (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(plaudit.InputError, match=message):
        mentions("bike", tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("We found bedbugs in the sheets.", ["bed bugs"]),
        ("My laptop was stolen from the lobby.", ["theft"]),
        ("Both of us got food poisoning.", ["illness"]),
        ("The door would not lock.", ["safety"]),
        ("The manager made a racist remark.", ["discrimination"]),
        ("No bed bugs, thankfully.", []),
        ("We did not see any sign of bed bugs.", []),
        ("I was worried about bed bugs.", []),
        ("Bed bugs were not a problem.", []),
        ("Nothing was stolen.", []),
    ],
)
def test_alerts_are_reports_and_not_denials(text, kinds):
    parsed, finder = parse(Texts.from_strings([text])), AlertFinder(list(packaged("alerts")))
    assert [finder.kinds[k] for k in finder.find(parsed, clauses_of(parsed))[1]] == kinds


def test_a_field_without_a_set_gets_a_discovered_one():
    subjects = ["The tutor was", "The homework was", "The exam was"]
    verdicts = ["excellent", "awful", "very helpful", "confusing"]
    texts = [f"{s} {v}. Week {n}." for s in subjects for v in verdicts for n in range(12)]
    found = plaudit.analyze(pl.DataFrame({"text": texts})).summary["aspects"]
    assert found["set"] == "general"
    assert {"homework", "exam"} <= set(found["discovered"])
