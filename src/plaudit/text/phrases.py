"""Write text from a frame of choices."""

import random
import re


def spell_out(frame: str, rng: random.Random) -> str:
    """Replace each ``{this|that}`` with one of its choices.

    Examples
    --------
    >>> spell_out("a {cold|cold} shower", random.Random(0))
    'a cold shower'
    """
    return re.sub(r"\{(.*?)\}", lambda choices: rng.choice(choices[1].split("|")), frame)
