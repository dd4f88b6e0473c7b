"""The geometry of the report's charts. Templates draw what this lays out."""

from datetime import date
from typing import Any

import numpy as np

from plaudit.report import wording

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 300, 124, 36, 8, 10, 22


def line_chart(
    steps: list[dict[str, Any]], grain: str, *, rates: bool, mark: date | None = None
) -> dict[str, Any]:
    """Lay out `steps` of date, value and reviews: complaint `rates`, or else mean stars."""
    values = np.array([step["value"] for step in steps])
    sizes = np.array([step["reviews"] for step in steps])
    # A step with a handful of reviews swings wildly, and must not set the scale.
    solid = sizes >= 0.25 * np.median(sizes)
    if rates:
        low, high = (
            0.0,
            next(x for x in (0.02, 0.04, 0.1, 0.2, 0.4, 0.6, 1) if x >= values[solid].max()),
        )
    else:
        low = min(np.floor(values[solid].min() * 2) / 2, 4.0)
        high = max(np.ceil(values[solid].max() * 2) / 2, low + 1)
    first, last = steps[0]["date"], steps[-1]["date"]

    def across(when: date) -> float:
        return round(
            LEFT + (WIDTH - LEFT - RIGHT) * (when - first).days / max((last - first).days, 1), 1
        )

    def down(value: float) -> float:
        return round(
            TOP + (HEIGHT - TOP - BOTTOM) * (high - min(max(value, low), high)) / (high - low), 1
        )

    def shown(value: float) -> str:
        return f"{value:.0%}" if rates else f"{value:.2f}".removesuffix("0")

    points = [
        {
            "x": across(step["date"]),
            "y": down(step["value"]),
            "solid": bool(firm),
            "title": f"{wording.step(step['date'], grain)}: {shown(step['value'])}, "
            + wording.count(step["reviews"], "review"),
        }
        for step, firm in zip(steps, solid, strict=True)
    ]
    return {
        "points": points,
        "line": " ".join(f"{p['x']},{p['y']}" for p in points if p["solid"]),
        "ticks": [(down(value), shown(value)) for value in (low, (low + high) / 2, high)],
        "first": wording.step(first, grain),
        "last": wording.step(last, grain),
        "mark": mark and across(mark),
        "box": {
            "width": WIDTH,
            "height": HEIGHT,
            "left": LEFT,
            "right": WIDTH - RIGHT,
            "top": TOP,
            "floor": HEIGHT - BOTTOM,
        },
    }


def share_of(value: float | None, largest: float) -> str:
    """A bar's length as a CSS percentage."""
    return f"{100 * min(max((value or 0) / largest, 0), 1) if largest else 0:.1f}%"
