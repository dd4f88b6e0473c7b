"""`plaudit evaluate`: compare methods on held-out reviews."""

from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

from typer import Option

from plaudit.cli import figures, options
from plaudit.cli.console import note, print_json, print_table, progress, say
from plaudit.errors import InputError
from plaudit.pipeline.methods import METHODS


def command(
    inputs: options.Inputs,
    method: Annotated[
        list[str] | None, Option(help=f"One of {', '.join(METHODS)}; may be repeated.")
    ] = None,
    model: options.Model = None,
    folds: Annotated[int | None, Option(help="Cross-validate in this many folds.")] = None,
    details: Annotated[
        bool, Option("--details", help="Show classes, weights and mistakes for every method.")
    ] = False,
    html: Annotated[
        Path | None, Option("--html", "-o", help="Also write an .html page with plots.")
    ] = None,
    label: options.Label = None,
    neutral: options.Neutral = False,
    seed: options.Seed = 0,
    text: options.Text = None,
    title: options.Title = None,
    rating: options.Rating = None,
    scale: options.Scale = None,
    json: options.Json = False,
) -> None:
    """Compare methods, the built-in model and a majority baseline on held-out reviews.

    Example: plaudit evaluate reviews.csv --folds 5 --html evaluation.html
    """
    from plaudit.pipeline.evaluation import evaluate
    from plaudit.report.evaluation import evaluation_page

    if html and (html.suffix.lower() not in (".html", ".htm") or not html.parent.is_dir()):
        raise InputError(f"Cannot write {str(html)!r}. Name an .html file in a folder that exists.")
    with progress() as step:
        found = evaluate(
            inputs,
            method,
            model=model,
            label=label,
            neutral=neutral,
            folds=folds,
            seed=seed,
            progress=step,
            text=text,
            title=title,
            rating=rating,
            scale=scale,
        )
    if html:
        html.write_text(evaluation_page(found), "utf-8")
        note(f"Wrote {html}")
    if json:
        return print_json(found)
    figures.print_examples(found)
    say()
    print_table(
        ["method", "accuracy", "95% interval", "macro-F1", "Spearman", "hard", "seconds"],
        [
            [
                *(row["method"], row["accuracy"], figures.interval(row), row["macro_f1"]),
                *(
                    row["spearman"],
                    row["hard_accuracy"],
                    row["fit_seconds"] + row["predict_seconds"],
                ),
            ]
            for row in found["methods"]
        ],
    )
    for row in found["methods"] if details else found["methods"][:1]:
        _print_details(row)


def _print_details(row: dict[str, Any]) -> None:
    say(f"\n{row['method']}, with {figures.settings(row['settings'])}")
    figures.print_classes(row)
    say(
        "Hard sentences: " + ", ".join(f"{k} {share:.0%}" for k, share in row["hard_kinds"].items())
    )
    for label in dict.fromkeys(weight["label"] for weight in row["largest_weights"]):
        heaviest = [each["ngram"] for each in row["largest_weights"] if each["label"] == label]
        say(f"Most {label}: {', '.join(heaviest)}")
    for mistake in row["mistakes"][:3]:
        verdict = "Said {predicted} ({confidence:.0%}), labelled {label}".format_map(mistake)
        say(f"{verdict}: {shorten(mistake['text'], 100, placeholder='…')}")
