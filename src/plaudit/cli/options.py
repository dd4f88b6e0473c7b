"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files, folders or globs; - for standard input.")
]
Text = Annotated[list[str] | None, Option(help="Column with the review's text; may be repeated.")]
Title = Annotated[str | None, Option(help="Column with the review's title.")]
Rating = Annotated[str | None, Option(help="Column with the rating.")]
Scale = Annotated[str | None, Option(help="The rating's scale, such as 1-5 or 0-10.")]
Date = Annotated[str | None, Option(help="Column with the date.")]
DateOrder = Annotated[
    str | None, Option(help="dmy or mdy, for dates such as 01/02/2024 that could be either.")
]
Entity = Annotated[str | None, Option(help="Column with the place or product.")]
Model = Annotated[Path | None, Option(help="A model saved by `plaudit train`.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
Label = Annotated[str | None, Option(help="Column with labels to use instead of stars.")]
Neutral = Annotated[
    bool, Option("--neutral", help="Take three stars as neutral instead of leaving them out.")
]
Seed = Annotated[int, Option(min=0, help="Seed for what is drawn at random.")]
Engine = Annotated[Literal["local", "spark"], Option(help="Spark needs the spark extra.")]
