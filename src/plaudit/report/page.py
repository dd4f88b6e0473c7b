"""Render the report: one HTML file that needs no network."""

import base64
import hashlib
import json
import zlib
from typing import Any

from markupsafe import Markup

from plaudit.report import charts, wording
from plaudit.report.environment import environment

# Compressed, the other places' pages may add this many bytes; the smallest places give way.
_PLACES_BUDGET = 6_000_000


def _packed(pages: list[str]) -> tuple[str, int]:
    """The first pages that fit the budget, compressed as JSON, and how many those are."""
    while len(packed := zlib.compress(json.dumps(pages).encode(), 3)) > _PLACES_BUDGET:
        pages = pages[: int(len(pages) * 0.9)]
    return base64.b64encode(packed).decode(), len(pages)


def render(summary: dict[str, Any], places: list[dict[str, Any]], note: str | None = None) -> str:
    """The page for a summary, with a picker for the findings of `places`."""
    templates = environment()
    shared = {
        "say": wording,
        "charts": charts,
        "labels": summary["aspects"]["labels"],
        "period": summary["period"],
    }
    findings = templates.get_template("findings.html").make_module(shared)
    page = findings.place  # type: ignore[attr-defined]
    packed, count = _packed([str(page(view, brief=True)) for view in places])
    script = templates.get_template("picker.js").render()
    return templates.get_template("report.html").render(
        shared,
        summary=summary,
        findings=findings,
        note=note,
        options=sorted(enumerate(places[:count]), key=lambda pair: _natural(pair[1]["name"])),
        packed=packed,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _natural(name: str) -> tuple[int, str]:
    return len(name) if name.isdigit() else 99, name.casefold()
