"""Generated reviews of made-up hotels, with problems planted for the analysis to find."""

import random
from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from plaudit.models.aspect_sets import packaged
from plaudit.text.phrases import spell_out

NOTE = "These reviews are generated, and the hotels are made up."
FIRST_DAY, DAYS = date(2024, 1, 1), 731
HOTELS = {
    "Harbour House": 900,
    "Station Inn": 800,
    "Old Mill Hotel": 700,
    "Garden Court": 600,
    "Riverside Lodge": 500,
    "The Lantern": 250,
}
TRAVELLERS = ("couple", "couple", "family", "business", "solo")
_USUAL_FAULTS = 0.14  # of mentions


class Planted(NamedTuple):
    """An extra share of reviews that fault an aspect, for some hotel or traveller, from a day."""

    where: str
    aspect: str
    share: float
    since: date = FIRST_DAY


PLANTED = (
    Planted("Station Inn", "noise", 0.4),
    Planted("Garden Court", "breakfast", 0.35),
    Planted("Old Mill Hotel", "bathroom", 0.4, since=date(2025, 6, 1)),
    Planted("business", "wifi", 0.2),
)


def _say(rng: random.Random, phrases: list[str]) -> str:
    return spell_out(rng.choice(phrases), rng)


def _review(rng: random.Random, extra: dict[str, float]) -> tuple[str, int]:
    phrases, clauses, stars = packaged("demo"), [], rng.gauss(4.3, 0.5)
    for name, aspect in phrases["aspects"].items():
        planted = rng.random() < extra.get(name, 0)
        if planted or rng.random() < aspect["often"]:
            faulted = planted or rng.random() < _USUAL_FAULTS
            clauses.append((_say(rng, aspect["faults" if faulted else "praise"]), faulted))
            stars += -aspect["cost"] if faulted else 0.1
    rng.shuffle(clauses)
    sentences = [_say(rng, phrases["openings"])] if rng.random() < 0.5 or not clauses else []
    while clauses:
        text, faulted = clauses.pop()
        if clauses and rng.random() < 0.45:
            other, also = clauses.pop()
            text += (
                rng.choice([" and ", ", and "] if also == faulted else [" but ", ", although "])
                + other
            )
        sentences.append(text[0].upper() + text[1:] + rng.choice("....!"))
    if rng.random() < 0.002:
        sentences.append(_say(rng, phrases["incidents"]))
        stars -= 2.5
    if abs(stars - 3.3) > 0.7 and rng.random() < 0.5:
        sentences.append(_say(rng, phrases["happy" if stars > 3.3 else "unhappy"]))
    return " ".join(sentences), min(max(round(stars), 1), 5)


def demo_reviews(seed: int = 0) -> pl.DataFrame:
    """Two years of reviews: review_id, hotel_id, date, rating, traveller and text."""
    rng, rows = random.Random(seed), []
    for hotel, count in HOTELS.items():
        for _ in range(count):
            day, traveller = FIRST_DAY + timedelta(rng.randrange(DAYS)), rng.choice(TRAVELLERS)
            extra = {
                p.aspect: p.share
                for p in PLANTED
                if p.where in (hotel, traveller) and day >= p.since
            }
            text, stars = _review(rng, extra)
            rows.append((f"{rng.getrandbits(48):012x}", hotel, day, stars, traveller, text))
    columns = ["review_id", "hotel_id", "date", "rating", "traveller", "text"]
    return pl.DataFrame(rows, columns, orient="row").sort("date", maintain_order=True)
