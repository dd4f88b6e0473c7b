"""How `train` and `evaluate` print what they measured."""

from typing import Any

from plaudit.cli.console import print_table, say


def print_examples(summary: dict[str, Any]) -> None:
    """Say what was learnt from, and how it was split."""
    counts = ", ".join(f"{count:,} {name}" for name, count in summary["examples"].items())
    say(f"Examples: {counts}; {summary['left_out']:,} left out.")
    if summary["split"]:
        say("Split: " + ", ".join(f"{n:,} {part}" for part, n in summary["split"].items()) + ".")
    else:
        say(f"Cross-validated in {summary['folds']} folds.")


def interval(measured: dict[str, Any]) -> str:
    """The interval around an accuracy."""
    return f"{measured['accuracy_low']:.3f} to {measured['accuracy_high']:.3f}"


def settings(chosen: dict[str, Any]) -> str:
    """Settings as Python would take them."""
    return ", ".join(f"{name}={value!r}" for name, value in chosen.items()) or "the defaults"


def print_classes(measured: dict[str, Any]) -> None:
    """Print each class's figures beside its row of the confusion matrix."""
    classes = measured["classes"]
    print_table(
        ["class", "precision", "recall", "F1", "reviews", *(f"said {name}" for name in classes)],
        [
            [name, *classes[name].values(), *row]
            for name, row in zip(classes, measured["confusion"], strict=True)
        ],
    )
