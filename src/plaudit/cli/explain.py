"""plaudit explain"""

from typing import Annotated

from typer import Argument, Option

from plaudit.cli import options
from plaudit.cli.console import print_json, say


def command(
    text: Annotated[str, Argument(help="A review, in quotes.")],
    aspects: Annotated[
        str | None, Option(help="hotel, restaurant, product, app or a TOML file.")
    ] = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Show a text's clauses, their aspects, and the words that drove each score.

    Example: plaudit explain "Amazing view but the breakfast was disappointing"
    """
    from plaudit.pipeline.explanation import explain

    found = explain(text, aspects=aspects, model=model)
    if as_json:
        print_json(found)
        return
    if found["label"] is None:
        say(f"Not scored: the text is not English ({found['language']}).")
        return
    say("Overall: {label} ({score:+.2f}); aspects from the {aspect_set} set".format_map(found))
    for clause in found["clauses"]:
        say(f"\n{clause['label']:8} {clause['score']:+.2f}  {' '.join(clause['text'].split())}")
        if clause["aspects"]:
            say(f"{'':16}aspects: {', '.join(clause['aspects'])}")
        if clause["words"]:
            say(
                f"{'':16}words: "
                + ", ".join(f"{w['word']} {w['effect']:+.2f}" for w in clause["words"])
            )
