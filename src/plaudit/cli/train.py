"""`plaudit train`: fit a method on your reviews and save it."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from plaudit.cli import figures, options
from plaudit.cli.console import print_json, progress, say
from plaudit.errors import InputError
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
    engine: options.Engine = "local",
    json: options.Json = False,
) -> None:
    """Fit a method on your labels or stars, and save it for --model.

    4 and 5 stars are positive, and 1 and 2 negative. A tenth of the reviews chooses the settings,
    and another tenth measures the result.

    Example: plaudit train reviews.csv --method nbsvm -o reviews.model
    """
    given: dict[str, Any] = {"output": output, "label": label, "neutral": neutral, "seed": seed}
    given |= {"text": text, "title": title, "rating": rating, "scale": scale}
    if engine == "spark":
        return _on_spark(inputs, method, json, given)
    from plaudit.pipeline.training import train

    with progress() as step:
        _, summary = train(inputs, method, progress=step, **given)
    if json:
        return print_json(summary)
    test = summary["test"]
    figures.print_examples(summary)
    say(f"Fitted {method} with {figures.settings(summary['settings'])}.")
    say(f"Test accuracy {test['accuracy']:.3f} (95% interval {figures.interval(test)}).\n")
    figures.print_classes(test)
    say(f"\nSaved {summary['model']}")


def _on_spark(inputs: list[str], method: str, json: bool, given: dict[str, Any]) -> None:
    from plaudit.pipeline.spark.classic import train

    if method != "logistic":
        raise InputError(f"Spark ML fits logistic regression only, not {method}. Drop --method.")
    summary = train(inputs, **given)
    if json:
        return print_json(summary)
    test = summary["test"]
    say(
        "Accuracy {accuracy:.3f}, macro-F1 {macro_f1:.3f}, on {reviews:,} test reviews.".format_map(
            test
        )
    )
    say(f"Saved {given['output'] / 'pipeline'}")
