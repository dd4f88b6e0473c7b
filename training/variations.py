"""Kinds of sentence that reviews rarely show, generated so that the student meets them."""

import random
import re
from collections.abc import Iterator

import polars as pl

from plaudit.text.phrases import spell_out

Row = tuple[str, float, float, float]  # text, negative, neutral, positive
NEGATIVE, NEUTRAL, POSITIVE = (0.94, 0.05, 0.01), (0.03, 0.92, 0.05), (0.01, 0.05, 0.94)

GLAD = [
    *"😀😃😄😁😆😊☺🙂😍🥰😘😋😎🤩🥳😇🤗😻👍👌👏🙌💪🤙❤♥🧡💛💚💙💜🤍💕💞💓💗💖💘💝❣💯🔥✨🌟🎉🎊🏆🥇✅🤤😌🫶",
    *[":)", ":-)", ":D", ";)", "=)", "<3", "^_^", ":]"] * 2,
]
SOUR = [
    *"😞😔😟😕🙁☹😣😖😫😩😢😭😤😠😡🤬😒🙄😑😬🤢🤮🥴😷😨😰😥😓😱👿😾👎💔💩🤦🤡🗑❌🚫⛔🖕",
    *[":(", ":-(", ":'(", ":/", "=(", "-_-", ":[", ":\\"] * 2,
]
PLAIN = "📦🚗🏨🍕☕📱💻📷🕒📍🛏🚿🐶🐱✈🍔🛒📞🔑🎧👟🚌"

THINGS = (  # noqa: SIM905
    "the room,the bed,the shower,the bathroom,the wifi,the breakfast,the food,the coffee,"
    "the service,the staff,the receptionist,the waiter,the pool,the carpet,the app,the battery,"
    "the screen,the fabric,the delivery,the manual,the menu,the pasta,the driver,the software,"
    "this hotel,this place,this product,this phone,this book,this game,our stay,the support team"
).split(",")
PRAISE = (  # noqa: SIM905
    "good great clean friendly helpful comfortable reliable pleasant fresh tasty quiet useful "
    "efficient accurate polite impressive enjoyable convenient sturdy responsive welcoming"
).split()
FAULTS = (  # noqa: SIM905
    "bad dirty rude noisy slow uncomfortable unreliable disappointing awful bland flimsy "
    "overpriced smelly boring confusing unpleasant cramped faulty horrible poor annoying"
).split()
PEOPLE = (  # noqa: SIM905
    "black,white,Asian,African,Mexican,Indian,Arab,Chinese,Muslim,Jewish,Christian,Hindu,gay,"
    "lesbian,straight,trans,deaf,blind,disabled,elderly,young,pregnant,foreign,local"
).split(",")
NAMES = "Grace Hope Faith Bliss Sunny Merry Precious Angel Destiny Maria Ahmed Chen Priya Tom Lucky"
ROLES = "man woman lady couple family guest waiter guide neighbour host friend student"
DEEDS = (  # noqa: SIM905
    "took our order,answered the phone,was at the desk that morning,met us at the station,"
    "sat at the next table,handed over the keys,came at noon,showed us to the room,"
    "was on the same tour,called the next day,booked the table"
).split(",")

_DENIALS = ["was not", "wasn't", "is not", "isn't", "was never", "was not at all", "is far from"]
_DENIALS += ["was anything but", "is rarely", "was hardly", "is seldom", "was not exactly"]
_FRAMES = [
    ("{thing} {denial} {praise}", NEGATIVE),
    ("{thing} {denial} {fault}", (0.08, 0.27, 0.65)),
    ("{thing} was never {fault}", (0.03, 0.12, 0.85)),
    ("not {fault} at all", (0.04, 0.16, 0.8)),
    ("{thing} was neither {praise} nor {praise2}", NEGATIVE),
    ("{thing} was neither {fault} nor {fault2}", (0.1, 0.3, 0.6)),
    ("{thing} could not have been more {praise}", POSITIVE),
    ("{thing} couldn't be more {fault}", NEGATIVE),
    ("{thing} was not only {praise} but {praise2}", POSITIVE),
    ("{thing} was not just {fault} but {fault2}", NEGATIVE),
    ("{thing} was nothing but {praise}", POSITIVE),
    ("{thing} could have been more {praise}", (0.8, 0.17, 0.03)),
    ("{thing} was less {praise} than {other}", (0.8, 0.17, 0.03)),
    ("{thing} was the least {praise} we have had", NEGATIVE),
    ("{thing} used to be {praise}", (0.65, 0.3, 0.05)),
    ("{thing} was supposed to be {praise}", (0.6, 0.36, 0.04)),
    ("if only {thing} had been {praise}", (0.8, 0.18, 0.02)),
    ("we wish {thing} was more {praise}", (0.8, 0.18, 0.02)),
    ("{thing} would be {praise} if {other} were not so {fault}", (0.8, 0.17, 0.03)),
    ("{thing} looked {praise} but turned out {fault}", NEGATIVE),
    ("{thing} was {praise} but {other} was {fault} and {third} {fault2}", (0.8, 0.16, 0.04)),
    ("we expected {thing} to be {fault} but it was {praise}", (0.04, 0.08, 0.88)),
    ("we expected {thing} to be {praise} but it was {fault}", NEGATIVE),
]


def by_rule(labelled: pl.DataFrame, count: int = 12_000) -> pl.DataFrame:
    """Variations whose label follows from how they are made: text and a column a label."""
    rng = random.Random(0)
    short = labelled.filter(pl.col("text").str.len_chars() < 60)
    carriers = short.select("text", "negative", "neutral", "positive").sample(2 * count, seed=0)
    facts = short.filter(pl.col("neutral") > 0.7)["text"].sample(count, seed=0)
    rows = [*_emoji(rng, facts.to_list(), carriers.rows()), *_frames(rng, count)]
    rows += [*_people(rng, count // 5), *_spelt_out(rng, count // 2)]
    return pl.DataFrame(rows, ["text", "negative", "neutral", "positive"], orient="row")


def _emoji(rng: random.Random, facts: list[str], carriers: list[Row]) -> Iterator[Row]:
    def faces(choices: list[str] | str) -> str:
        return " ".join(rng.choices(choices, k=rng.randint(1, 2)) * rng.choice([1, 1, 2, 3]))

    for fact in facts:
        choices, label = rng.choice([(GLAD, POSITIVE), (SOUR, NEGATIVE)])
        opening = rng.choice([fact, fact.rstrip("."), " ".join(fact.split()[:3]), ""])
        yield f"{opening} {faces(choices)}", *label
    for text, negative, neutral, positive in carriers[: len(facts)]:
        agreeing = GLAD if positive > 0.8 else SOUR if negative > 0.8 else PLAIN
        yield f"{text} {faces(rng.choice([agreeing, PLAIN]))}", negative, neutral, positive


def _frames(rng: random.Random, count: int) -> Iterator[Row]:
    for frame, label in rng.choices(_FRAMES, k=count):
        words = [*rng.sample(THINGS, 3), *rng.sample(PRAISE, 2), *rng.sample(FAULTS, 2)]
        slots = ["thing", "other", "third", "praise", "praise2", "fault", "fault2"]
        text = frame.format(denial=rng.choice(_DENIALS), **dict(zip(slots, words, strict=True)))
        yield text + rng.choice([".", ".", "", "!"]), *label


def _people(rng: random.Random, count: int) -> Iterator[Row]:
    """Who someone is, and what they are called, is no opinion."""
    for _ in range(count):
        person = f"a {rng.choice(PEOPLE)} {rng.choice(ROLES.split())}"
        deed = rng.choice(DEEDS)
        texts = [f"{person} {deed}.", f"{rng.choice(NAMES.split())} {deed}."]
        texts += [f"{rng.choice(['I am', 'My partner is', 'The owner is'])} {person}."]
        yield rng.choice(texts), *NEUTRAL


# What a word means turns on its subject: a small camera is handy, and a small bathroom is not.
_BY_SUBJECT = [
    (
        "{|very |rather |quite |really }{small|tiny|narrow|dark|cramped} "
        "{rooms|bedroom|bathroom|shower|bed|lobby|pool|gym|closet|balcony|portions|tables|seats}",
        (0.8, 0.16, 0.04),
    ),
    ("{thin|hollow} {walls|doors|towels|mattress|pillows|curtains}", NEGATIVE),
    ("{cold|lukewarm} {shower|food|coffee|soup|eggs|room|pool|fries}", NEGATIVE),
    ("{large|big|huge|spacious} {room|rooms|bathroom|bed|pool|portions|balcony}", POSITIVE),
    ("{small|light|thin|compact} {camera|laptop|phone|size|charger}", (0.1, 0.2, 0.7)),
    (
        "{we|you|I} {could hear|can hear|heard|will hear} "
        "{everything|every sound|every footstep|the television|conversations|snoring|the lift|"
        "the traffic|doors closing|people talking} {from next door|through the walls|upstairs|"
        "in the corridor|all night|in the next room|from our bed}",
        (0.85, 0.13, 0.02),
    ),
    (
        "{we|you|I} {could not hear|never heard|did not hear} "
        "{a thing|anything|a sound|the traffic}"
        " {from next door|through the walls|at night|from our room}",
        (0.05, 0.2, 0.75),
    ),
    (
        "the {button|dial|port|socket|label|handle|lift|entrance|slot|bar} {is|sits|is located} "
        "{on the left|on the right side|at the back|on top|underneath|near the front|on the side}",
        NEUTRAL,
    ),
]


def _spelt_out(rng: random.Random, count: int) -> Iterator[Row]:
    for frame, label in rng.choices(_BY_SUBJECT, k=count):
        yield spell_out(frame, rng) + rng.choice([".", ",", ""]), *label


_FLIPS = [
    (r"\b(was|were|is|are|would|could|did|do|does|have|has)(?: not|n't)\b", [r"\1"]),
    (r"\b(was|were|is|are|would|will|has|have)\b", [r"\1 not", r"\1 not", r"\1 never"]),
    (r"\bnever\b", ["always"]),
    (r"\balways\b", ["never", "rarely", "seldom"]),
    (r"\bmost\b", ["least"]),
    (r"\bno\b", ["some", "many", "zero"]),
]


def flipped(texts: list[str]) -> list[str]:
    """Real sentences with a negation put in or taken out, for the teacher to label."""
    rng = random.Random(0)
    changed = []
    for text in texts:
        for pattern, replacements in _FLIPS:
            new, found = re.subn(pattern, rng.choice(replacements), text, count=1)
            if found:
                changed.append(new)
                break
    return changed
