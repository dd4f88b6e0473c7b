import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plaudit
from plaudit.text.buffers import Texts
from plaudit.text.clauses import clauses_of
from plaudit.text.fingerprints import fingerprints
from plaudit.text.rules import Rules
from plaudit.text.sentences import LONGEST_SENTENCE, parse
from plaudit.text.tokens import tokenize

PIECES = [*".!?,:;-'’\"()@/<3 \n•…😀İß很\u200d\ufe0f", "n't", "Mr", "www", ".com", "http://", "AAA"]
PIECES += ["room", "but", "and", "was", "dirty", "e.g", "1.", " The ", ":-)", "\U00020000"]
TEXT = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
TEXTS = st.lists(TEXT, max_size=5)


def spelt(text):
    return tokenize(Texts.from_strings([text])).spellings.to_list()


def clauses(text):
    parsed = parse(Texts.from_strings([text]))
    bounds = clauses_of(parsed).bounds
    return parsed.tokens.quote(bounds[:-1], bounds[1:]).to_list()


@given(TEXTS)
def test_texts_become_a_named_column_and_come_back(texts):
    packed = Texts.from_strings(texts)
    column = packed.to_series("review")
    assert column.name == "review"
    assert Texts.from_series(column).to_list() == column.to_list() == packed.to_list()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("don't dont don’t do n't DON'T", ["dont"] * 5),
        ("we'll say it 's fine", ["we", "'ll", "say", "it", "'s", "fine"]),
        ("Sooooo GOOOOD for us", ["soo", "good", "for", "us"]),
        ("check-in cost $1,200.50", ["check", "in", "cost", "$", "1,200.50"]),
        ("see https://example.com/a?b=1, or me@example.org", ["see", "//", ",", "or", "//"]),
        ("ok:-) 👍🏽❤️ <3", ["ok", ":)", "👍", "❤", "<3"]),
        ("ÉTÉ Отель 很好", ["été", "отель", "很", "好"]),
    ],
)
def test_spellings(text, tokens):
    assert spelt(text) == tokens


@pytest.mark.parametrize(
    "sentences",
    [
        ["Bring snacks, e.g. nuts or fruit, for the trip."],
        ["We were in suite no. 4 near St. Paul's.", " It was quiet."],
        ["Built in the U.S.A.", " It lasts."],
        ["Signed by J. Marlow and worth it."],
        ["Tea is $2.50 and cake is $3.25.", " Fair enough."],
        ["It was... well... fine."],
        ["Two weeks?!?!", " Never again!!!"],
        ["Fits well. 😍", " Came fast! 🎉"],
        ["It said “shatterproof.”", " It shattered."],
        ["Best spring roll!", "Some dishes were cold.", "Staff were kind."],
        ["1. Bright screen.", "\n2. Loud fan."],
        ["- kind staff", "\n- tiny bath", "\n- free parking"],
        ["I ordered from shop.example.com last week."],
        ["很干净。", "服务很好！"],
        ["A line of text that an old mail program has wrapped at about this\npoint goes on."],
    ],
)
def test_sentences(sentences):
    assert plaudit.split(["".join(sentences)])["text"].to_list() == [s.strip() for s in sentences]


@pytest.mark.parametrize(
    "expected",
    [
        ["Small room,", "amazing service"],
        ["Amazing view", "but the breakfast was disappointing", "and the service slow"],
        ["Friendly and helpful staff"],
        ["We loved the room and the view"],
        ["Great location,", "the bed and the sofa were hard"],
    ],
)
def test_clauses(expected):
    assert clauses(" ".join(expected)) == expected


@given(TEXTS)
def test_sentence_offsets_point_at_their_text_in_order(texts):
    ended = {}
    for review, start, end, text in plaudit.split(texts).rows():
        assert texts[review][start:end] == text != ""
        assert start >= ended.get(review, 0)
        ended[review] = end


@given(TEXTS)
def test_a_text_is_cut_alike_alone_or_in_a_batch(texts):
    together = parse(Texts.from_strings(texts))
    alone = [parse(Texts.from_strings([text])) for text in texts]
    assert together.tokens.spellings.to_list() == [t for text in texts for t in spelt(text)]
    assert together.tokens.flags.tolist() == [f for one in alone for f in one.tokens.flags]
    assert together.sentences().to_list() == [s for one in alone for s in one.sentences().to_list()]


@given(TEXTS)
def test_clauses_cover_the_tokens_and_stay_within_sentences(texts):
    parsed = parse(Texts.from_strings(texts))
    found = clauses_of(parsed)
    assert (np.diff(found.bounds) > 0).all()
    assert set(parsed.bounds) <= set(found.bounds)
    assert (parsed.bounds[found.sentences] <= found.bounds[:-1]).all()
    assert (found.bounds[1:] <= parsed.bounds[found.sentences + 1]).all()


@given(TEXTS)
def test_every_text_gets_probabilities_or_nulls(texts):
    for row in plaudit.score(texts).select("p_negative", "p_neutral", "p_positive").rows():
        assert row == (None, None, None) or sum(row) == pytest.approx(1)


@given(st.lists(st.text("abcXYZ", min_size=1, max_size=2), min_size=1))
def test_plain_words_are_split_at_spaces(words):
    assert spelt(" ".join(words)) == [word.lower() for word in words]


@given(TEXT)
def test_fingerprints_ignore_spacing_and_punctuation_but_not_words(text):
    keys, _ = fingerprints(Texts.from_strings([text, f" {text} !\n", f"{text} x"]))
    assert keys[0] == keys[1] != keys[2]


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=8).map(" ".join), max_size=6))
def test_rules_agree_with_substring_search(texts):
    parsed = parse(Texts.from_strings(texts))
    hits = Rules([["a b"], ["b a|c c"], ["a a + c"]]).match(
        parsed.keys, parsed.bounds[:-1], parsed.bounds[1:]
    )
    truth = [("a b" in t, "b a" in t or "c c" in t, "a a" in t and "c" in t) for t in texts]
    expected = [(i, rule) for i, row in enumerate(truth) for rule in range(3) if row[rule]]
    assert sorted(zip(hits.span.tolist(), hits.rule.tolist(), strict=True)) == expected


def test_text_without_full_stops_is_cut_at_the_limit():
    assert np.diff(parse(Texts.from_strings(["so on " * 1000])).bounds).max() == LONGEST_SENTENCE
