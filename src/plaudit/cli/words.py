"""`plaudit words`: what separates happy from unhappy customers."""

from importlib import import_module
from typing import Annotated

from typer import Option

from plaudit.cli import options
from plaudit.cli.console import print_json, print_table, say


def command(
    inputs: options.Inputs,
    top: Annotated[int, Option(min=1, help="Rows for each group.")] = 15,
    label: options.Label = None,
    text: options.Text = None,
    title: options.Title = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    engine: options.Engine = "local",
    json: options.Json = False,
) -> None:
    """List the words and phrases of happy (4-5 stars) and unhappy (1-2) customers.

    Example: plaudit words reviews.csv --top 10
    """
    home = "plaudit.pipeline.spark.classic" if engine == "spark" else "plaudit.pipeline.words"
    words = import_module(home).words
    found = words(inputs, top=top, label=label, text=text, title=title, rating=rating, scale=scale)
    if json:
        return print_json(found)
    say(
        "{reviews:,} reviews, {vocabulary:,} distinct words, {sparsity:.2%} sparse.".format_map(
            found
        )
    )
    for group, size in found["groups"].items():
        say(f"\n{group.capitalize()} customers ({size:,} reviews)")
        print_table(
            ["phrase", "happy", "unhappy", "log-odds", "evidence"],
            [
                [
                    r["phrase"],
                    r["happy"],
                    r["unhappy"],
                    r["log_odds"],
                    "clear" if r["clear"] else "weak",
                ]
                for r in found["telling"]
                if r["group"] == group
            ],
        )
        pairs = [
            f"{r['phrase']} ({r['reviews']:,})" for r in found["bigrams"] if r["group"] == group
        ]
        say(f"Commonest bigrams: {', '.join(pairs) or 'none'}")
