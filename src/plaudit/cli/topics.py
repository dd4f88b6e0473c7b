"""`plaudit topics`: what reviews are about."""

from typing import Annotated

from typer import Option

from plaudit.cli import options
from plaudit.cli.console import note, print_json, print_table, progress, say


def command(
    inputs: options.Inputs,
    n_topics: Annotated[
        int | None,
        Option("--topics", "-k", min=2, help="How many topics; by default, the most coherent."),
    ] = None,
    method: Annotated[str, Option(help="nmf or lda.")] = "nmf",
    top: Annotated[int, Option(min=2, help="Words for each topic.")] = 10,
    seed: options.Seed = 0,
    text: options.Text = None,
    title: options.Title = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    json: options.Json = False,
) -> None:
    """Find the reviews' topics, with each one's share, mean rating and sentiment.

    Example: plaudit topics reviews.csv --method lda --topics 8
    """
    from plaudit.pipeline.topics import topics

    with progress() as step:
        step("Finding topics")
        found = topics(
            inputs,
            n_topics,
            method=method,
            n_words=top,
            seed=seed,
            text=text,
            title=title,
            rating=rating,
            scale=scale,
        )
    if found["left_out"]:
        note(f"Left out {found['left_out']:,} reviews that are not in English.")
    if json:
        return print_json(found)
    rows = found["topics"]
    say(
        f"{len(rows)} topics in {found['reviews']:,} reviews; coherence {found['coherence']:.3f}.\n"
    )
    print_table(
        ["reviews", "share", "stars", "sentiment", "coherence", "words"],
        [
            [
                *(row["reviews"], f"{row['share']:.0%}", row["mean_rating"], row["sentiment"]),
                *(row["coherence"], ", ".join(row["words"])),
            ]
            for row in rows
        ],
    )
