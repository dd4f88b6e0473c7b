"""`plaudit train`: fit a method on your reviews and save it."""

from pathlib import Path
from typing import Annotated

from typer import Option

from plaudit.cli import figures, options
from plaudit.cli.console import print_json, progress, say
from plaudit.pipeline.methods import DEFAULT, METHODS


def command(
    inputs: options.Inputs,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    method: Annotated[str, Option(help=f"One of {', '.join(METHODS)}.")] = DEFAULT,
    label: options.Label = None,
    neutral: options.Neutral = False,
    seed: options.Seed = 0,
    text: options.Text = None,
    title: options.Title = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    json: options.Json = False,
) -> None:
    """Fit a method on your labels or stars, and save it for --model.

    4 and 5 stars are positive, and 1 and 2 negative. A tenth of the reviews chooses the settings,
    and another tenth measures the result.

    Example: plaudit train reviews.csv --method nbsvm -o reviews.model
    """
    from plaudit.pipeline.training import train

    with progress() as step:
        _, summary = train(
            inputs,
            method,
            output=output,
            label=label,
            neutral=neutral,
            seed=seed,
            progress=step,
            text=text,
            title=title,
            rating=rating,
            scale=scale,
        )
    if json:
        return print_json(summary)
    test = summary["test"]
    figures.print_examples(summary)
    say(f"Fitted {method} with {figures.settings(summary['settings'])}.")
    say(f"Test accuracy {test['accuracy']:.3f} (95% interval {figures.interval(test)}).\n")
    figures.print_classes(test)
    say(f"\nSaved {summary['model']}")
