"""The Jinja environment of plaudit's pages: users' text is always escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def environment() -> Environment:
    """Load templates from this package."""
    return Environment(
        loader=PackageLoader("plaudit.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
    )
