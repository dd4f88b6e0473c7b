"""Put a run's tally and sample findings together as the summary that the report shows."""

from dataclasses import asdict
from typing import Any, NamedTuple

import polars as pl

from plaudit import __version__
from plaudit.insights import overview
from plaudit.insights.findings import Findings, Record
from plaudit.insights.scorecard import COLUMNS, scorecard
from plaudit.insights.tally import BEFORE, CURRENT, OTHER, Tally
from plaudit.models.adaptation import Adapted
from plaudit.pipeline.annotate import Fitted
from plaudit.pipeline.fit import SampleFindings
from plaudit.pipeline.folder import checksum

FORMAT_VERSION = 1
MOST_PLACES = 1000  # in the report's picker


class Results(NamedTuple):
    """Everything but the row-level tables."""

    summary: Record
    places: list[Record]  # the findings of each place in the picker
    scorecard: pl.DataFrame
    topics: pl.DataFrame


def summarise(tally: Tally, fitted: Fitted, sample: SampleFindings, inputs: list[Any]) -> Results:
    """Work out every figure of the summary."""
    aspects, focus = fitted.aspects.aspects, fitted.focus
    whole = card = scorecard(tally, fitted.pilot, list(aspects), (OTHER, BEFORE, CURRENT))
    if fitted.periods.windowed:
        card = scorecard(tally, fitted.pilot, list(aspects), (CURRENT,))
    read, sizes = overview.accounting(tally), overview.places_by_size(tally)
    several = len(sizes) > 1
    picked = sizes["entity"][:MOST_PLACES].to_list() if several and not focus else []
    findings = Findings(tally, card, [focus, *picked])
    main = findings.of(focus)
    if read["places"] == 1 and len(sizes) and sizes["reviews"][0] == main["reviews"]:
        main["name"] = findings.names.get(sizes["entity"][0], sizes["entity"][0])
    focus_first = sizes.sort(pl.col("entity").ne_missing(focus), maintain_order=True)
    model = fitted.learnt.model
    kind = "adapted" if isinstance(model, Adapted) else type(model).__name__
    summary = {
        "format_version": FORMAT_VERSION,
        "plaudit_version": __version__,
        "read": read | {"inputs": inputs},
        "period": asdict(fitted.periods),
        "findings": main,
        "changes": overview.notable_changes(findings, focus, others=bool(picked)),
        "trends": overview.trends(tally, findings, main),
        "peers": overview.comparison(card, focus_first, "entity", findings.names)
        if several
        else None,
        "segments": {"column": fitted.by} | overview.segments(tally) if fitted.by else None,
        "aspects": {
            "set": fitted.aspects.name,
            "checksum": checksum(fitted.aspects.to_toml()),
            "named": sample.aspects_named,
            "labels": {name: aspect.label for name, aspect in aspects.items()},
            "discovered": [name for name, aspect in aspects.items() if aspect.discovered],
            "suggested": sample.suggested,
            "alerts": fitted.aspects.alerts,
        },
        "model": "built-in" if model is None else kind,
        "adaptation": sample.adaptation,
        "language_models": sample.languages,
        "sample_reviews": sample.reviews,
        "topics": sample.topics.to_dicts(),
        "words": sample.words.to_dicts(),
    }
    places = [findings.of(place) for place in picked]
    return Results(summary, places, whole.select(COLUMNS), sample.topics)
