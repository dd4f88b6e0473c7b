"""The top of the report, as lines for a terminal."""

from collections.abc import Iterator

from plaudit.report import wording
from plaudit.report.wording import Record


def what_was_read(summary: Record) -> Iterator[str]:
    """The columns chosen, what was assumed, and what became of the rows."""
    read = summary["read"]
    for layout in read["inputs"]:
        yield f"Columns: {wording.roles(layout)}"
        yield from layout["assumed"]
    yield wording.accounting(read)
    if read["other_languages"]:
        yield f"Other languages: {wording.languages(read['other_languages'], 6)}."
    yield from map(wording.language_model, summary["language_models"])
    if summary["adaptation"]["kept"]:
        yield wording.adaptation(summary["adaptation"])
    yield ""


def top_findings(summary: Record) -> Iterator[str]:
    """What to fix, what is liked, what changed and what is grave."""
    view, labels = summary["findings"], summary["aspects"]["labels"]
    yield f"{wording.lead(view, labels)} Based on {wording.coverage(summary['period'])}."
    for rank, fix in enumerate(view["fixes"], 1):
        cost = ""
        if fix["impact"] is not None:
            cost = "{} stars ({} to {}), ".format(
                *(wording.stars(fix[f"impact{end}"]) for end in ("", "_low", "_high"))
            )
        problems = ", ".join(f"{p['problem']} ({p['reviews']:,})" for p in fix["problems"][:3])
        complaints = wording.count(fix["complaints"], "complaint")
        yield f"  {rank}. {labels[fix['aspect']]}: {cost}{complaints}: {problems}".removesuffix(
            ": "
        )
    yield from wording.caveats(view, labels)
    if view["strengths"]:
        yield f"Best liked: {wording.aspects(view['strengths'], labels)}."
    if behind := [row for row in view["aspects"] if row["band"] == "behind"]:
        yield f"Behind other places: {wording.aspects(behind, labels)}."
    if summary["peers"] and summary["peers"]["gaps"] and not view["entity"]:
        yield f"Furthest behind: {wording.gaps(summary['peers']['gaps'], labels)}."
    for found in summary["changes"][:3]:
        yield wording.change(found, labels, summary["period"]["grain"])
    if view["alerts"]:
        yield wording.alerts(view)
