"""The page that `plaudit evaluate --html` writes."""

from typing import Any

from plaudit.report.environment import environment


def evaluation_page(evaluation: dict[str, Any]) -> str:
    """Lay out the result of `evaluate` as one page that needs no script and no network."""
    templates = environment()
    templates.filters["figure"] = lambda value: "–" if value is None else f"{value:.3f}"
    templates.filters["percent"] = "{:.0%}".format
    templates.filters["number"] = "{:,}".format
    return templates.get_template("evaluation.html").render(evaluation)
