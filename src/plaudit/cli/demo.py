"""plaudit demo"""

from pathlib import Path
from typing import Annotated

from typer import Option

from plaudit.cli.analyze import run
from plaudit.cli.console import note


def command(
    output: Annotated[Path, Option("--output", "-o", help="The result folder.")] = Path(
        "plaudit-demo"
    ),
) -> None:
    """Analyse generated reviews of six made-up hotels. They are saved too, as reviews.csv."""
    from plaudit.pipeline.demo import NOTE, demo_reviews

    note(NOTE)
    reviews = demo_reviews()
    run(reviews, output=output, by="traveller", note=NOTE)
    # A reviews.csv that is there already may be the user's own.
    if not (path := output / "reviews.csv").exists():
        reviews.write_csv(path)
