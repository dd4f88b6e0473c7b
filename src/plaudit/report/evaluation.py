"""The page that `plaudit evaluate --html` writes."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def evaluation_page(evaluation: dict[str, Any]) -> str:
    """Lay out the result of `evaluate` as one page that needs no script and no network."""
    environment = Environment(
        loader=PackageLoader("plaudit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = lambda value: "–" if value is None else f"{value:.3f}"
    environment.filters["percent"] = "{:.0%}".format
    environment.filters["number"] = "{:,}".format
    return environment.get_template("evaluation.html").render(evaluation)
