"""Findings as plain sentences, for the report and the terminal."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from plaudit.models.foreign import THE_REST
from plaudit.models.language import NAMES
from plaudit.models.mentions import in_sentence

Record = dict[str, Any]

FEW_REVIEWS = 100  # with fewer, the order of fixes is only a lead
STATUSES = {
    "used": "analysed",
    "rating_only": "rating only",
    "duplicate": "duplicate",
    "other_language": "in another language",
    "unreadable": "unreadable",
}
LANGUAGES = NAMES | {THE_REST: "Other languages"}


def count(number: int, noun: str) -> str:
    """``count(1200, "review")`` is "1,200 reviews"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """A share, with a decimal only where it is small."""
    return f"{share:.1%}" if 0 < share < 0.03 else f"{share:.0%}"


def signed(value: float) -> str:
    """A score or gap, with its sign."""
    return f"{round(value, 2) + 0.0:+.2f}".replace("-", "−")


def stars(value: float) -> str:
    """An amount of stars, to the hundredth."""
    return signed(value).lstrip("+")


def day(when: date) -> str:
    """Such as "3 Mar 2024"."""
    return f"{when.day} {when:%b %Y}"


def step(when: date, grain: str) -> str:
    """The name of the step in a trend that starts on `when`."""
    names = {"month": f"{when:%b %Y}", "quarter": f"Q{(when.month + 2) // 3} {when.year}"}
    return (names | {"year": str(when.year)}).get(grain) or day(when)


def place(name: str | None) -> str | None:
    """A place's name; a bare number is said to be a place."""
    return f"place {name}" if name and name.isdigit() else name


def listed(items: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def aspects(rows: list[Record], labels: dict[str, str]) -> str:
    """The rows' aspects, as a list that opens a sentence."""
    return _opening(listed(in_sentence(labels[row["aspect"]]) for row in rows))


def gaps(rows: list[Record], labels: dict[str, str]) -> str:
    """The first few places that are behind, and on what."""
    parts = (f"{place(row['name'])} on {in_sentence(labels[row['aspect']])}" for row in rows[:3])
    return listed(parts)


def _opening(text: str) -> str:
    return text[:1].upper() + text[1:]


def source(quote: Record, with_problem: bool) -> str:
    """The line under a quote: its problem, stars, date and place."""
    parts = [
        with_problem and quote["leads"] and _opening(quote["problem"]),
        quote["stars"] is not None and f"{round(quote['stars'], 1):g} ★",
        quote["date"] and day(quote["date"]),
        place(quote["place"]),
    ]
    return " · ".join(part for part in parts if part)


def coverage(period: Record) -> str:
    """The dates that the findings cover."""
    if period["start"] is None:
        return "undated reviews"
    span = f"{day(period['start'])} to {day(period['end'])}"
    if not period["windowed"]:
        return f"all dates, {span}"
    return span if period["since"] or period["until"] else f"the last 12 months, {span}"


def lead(view: Record, labels: dict[str, str]) -> str:
    """What to fix first, in one line."""
    if not view["analysed"]:
        return "No review in this period has English text to analyse."
    if not view["fixes"]:
        return (
            "No complaint recurs enough to cost stars." if view["rated"] else "No complaint recurs."
        )
    name = in_sentence(labels[view["fixes"][0]["aspect"]])
    return f"Fix first: {name}." if is_firm(view) else f"Look first at {name}."


def is_firm(view: Record) -> bool:
    """Whether the top fix rests on enough to be called a finding."""
    top = view["fixes"][0]
    return bool(top["complaints"] >= 5 and (top["impact"] is None or top["impact_low"] > 0))


def worth(fix: Record, view: Record) -> str:
    """How common a complaint is, and the stars that go with it."""
    among = count(view["analysed"], "review")
    text = f"{fix['complaints']:,} of {among} ({percent(fix['rate'])}) fault it."
    if fix["impact"] is None:
        return text
    interval = f"95% interval {stars(fix['impact_low'])} to {stars(fix['impact_high'])}"
    if fix["impact_low"] <= 0:
        return f"{text} What that costs in stars is not yet clear ({interval})."
    return (
        f"{text} Those reviews give {fix['stars_lost']:.1f} stars less, other things equal, which "
        f"goes with {stars(fix['impact'])} stars off the average ({interval})."
    )


def caveats(view: Record, labels: dict[str, str]) -> list[str]:
    """What a reader must know about the order of the fixes."""
    notes = []
    if view["fixes"] and view["ordered_by"] == "complaints":
        why = "The ratings are too few or too alike" if view["rated"] else "There are no stars"
        notes.append(f"{why} to weigh complaints by, so the list is ordered by their number.")
    if view["tied"]:
        names = listed(in_sentence(labels[aspect]) for aspect in view["tied"])
        notes.append(f"{_opening(names)} are too close to tell apart.")
    if view["fixes"] and view["analysed"] < FEW_REVIEWS:
        notes.append(f"With {count(view['analysed'], 'review')}, take these as leads to check.")
    return notes


def change(found: Record, labels: dict[str, str], grain: str) -> str:
    """A change in one sentence."""
    verb = "rose" if found["after"] > found["before"] else "fell"
    where = f" at {place(found['name'])}" if found.get("name") else ""
    return (
        f"Complaints about {in_sentence(labels[found['aspect']])}{where} {verb} from "
        f"{percent(found['before'])} to {percent(found['after'])} of reviews, starting around "
        f"{step(found['date'], grain)}."
    )


def alerts(view: Record) -> str:
    """The rare and grave reports, counted."""
    kinds = listed(f"{alert['kind']} ({alert['reviews']:,})" for alert in view["alerts"])
    return f"Reviews appear to report {kinds}."


def accounting(read: Record) -> str:
    """What became of the rows."""
    parts = (f"{n:,} {STATUSES[status]}" for status, n in read["statuses"].items() if n)
    return f"Read {count(read['rows'], 'row')}: {listed(parts)}."


def roles(layout: Record) -> str:
    """The columns chosen for one layout."""
    chosen = layout["roles"]
    names = {"text": "text", "title": "title", "rating": "rating", "date": "date"}
    names |= {"entity": "place", "entity_name": "place name", "source_id": "review id"}
    parts = []
    for role, name in names.items():
        if value := chosen.get(role):
            columns = " + ".join(map(repr, value if isinstance(value, list) else [value]))
            scale = " ({} to {})".format(*chosen["scale"]) if role == "rating" else ""
            parts.append(f"{name} = {columns}{scale}")
    return ", ".join(parts)


def adaptation(report: Record) -> str:
    """What was learnt from the stars."""
    if not report["kept"]:
        return f"The model was not adapted to these reviews: {report['reason']}."
    gain = report["stars_correlation"]
    return (
        f"The model learnt your vocabulary from {count(report['reviews'], 'rated review')}. On "
        "held-out reviews, the rank correlation of sentence scores with stars rose from "
        f"{gain['before']:.3f} to {gain['after']:.3f}."
    )


def languages(counts: dict[str, int], most: int = 12) -> str:
    """The commonest other languages by name, with their numbers of reviews."""
    parts = [f"{LANGUAGES.get(code, code)} {n:,}" for code, n in list(counts.items())[:most]]
    rest = sum(list(counts.values())[most:])
    return listed([*parts, f"{rest:,} in others"] if rest else parts)


def language_model(report: Record) -> str:
    """How well another language's sentiment was learnt."""
    return (
        f"{LANGUAGES.get(report['language'], report['language'])}: overall sentiment was learnt "
        f"from {count(report['reviews'], 'rated review')}, with a held-out balanced accuracy of "
        f"{report['accuracy']:.0%}{'' if report['kept'] else ', which is too low to use'}."
    )
