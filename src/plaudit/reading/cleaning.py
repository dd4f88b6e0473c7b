"""From a cell to what the customer wrote: no markup, placeholder or reply."""

import html
import json
from functools import partial

import polars as pl

from plaudit.reading.table import as_text, changed, nulled

_TAG_END = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)|\s+(?:controls|hidden))*\s*/?>"""
_REPLY = (
    r"(?:(?:Response|Reply) from (?:the )?(?:owner|host|property)"
    r"|(?:Owner|Management)(?:'s)? (?:[Rr]esponse|[Rr]eply))[^\n:]{0,40}[:\n](?s:.*)"
)
# Only known tags go, so that "<3" and "[sic]" stay.
_MARKUP = {
    r"\x1b\[[0-9;]*m|\x00|\[\[(?:VIDEOID|ASIN):\w+\]\]|The media could not be loaded\.": "",
    r"\r\n?|(?:_x000D_)+\n?": "\n",
    r"([.!?,:)] ?)(?:\\[rn])+": "${1}\n",
    r"\[\[ASIN:\w+ ([^\]]*)\]\]": "${1}",
    r"(?is)<!--.*?-->|<style\b[^<>]*>[^<]*</style>|\[img\][^\[]*\[/img\]": "",
    rf"(?i)</?(?:br|p|div|li|ul|ol|h[1-6]|tr|table|hr|blockquote){_TAG_END}": "\n",
    rf"(?i)</?(?:a|b|i|u|em|strong|span|font|img|input|video|source|sup|sub|td){_TAG_END}": "",
    r"(?i)\[/?(?:h[1-6]|o?list|\*|hr|quote|table|tr|td|th|p)(?:=[^\]]*)?\]": "\n",
    r"(?i)\[/?(?:b|i|u|strike|spoiler|url|noparse|code|color|size)(?:=[^\]]*)?\]": "",
    r"\n\s*\n\s*": "\n\n",
}
# Literals, which are cheap to find, for the few cells on which the patterns above can match.
_MARKED_UP = r"[<\[\r\x00\x1b\\]|_x000D_|media could not"
_ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8}\d?);"
# What sites put around a review; group 1 stays. Beside a slow pattern is a quick sign of it.
_FRAMES = {
    r"(?s)^.*?\(Translated by Google\)(.*?)(?:\(Original\).*)?$": r"\(Translated by Google\)",
    rf"\n\s*{_REPLY}": r"\n\s*(?:Re|Ow|Ma)",
    rf"^{_REPLY}": None,
    r"(?:\n\s*(?:(?:Read|Show|See) (?:more|less)|More)|(?:([.!?…]) ?Read more))$": None,
    r"^(?:✅ )?(?:Trip|Not) Verified \|": None,
    r"^\d(?:[.,]\d)? (?:out of|von|sur|de|su) 5 \w+ *\r?\n": None,
}
_STAR_TITLE = r"(?i)^(?:(?:one|two|three|four|five|\d) stars?$|\d[.,]\d out of 5 stars)"
_PLACEHOLDER = (
    r"(?i)^(?:[-–—_.\s]+|#?n/?a|nan|null|none|undefined|#(?:name\?|value!|ref!|error!)|\[\]"
    r"|[(\[]?no (?:negative|positive|comments?|review|text|title|content|review text)"
    r"(?: (?:provided|given|available|left))?[)\]]?\.?|[(\[](?:blank|empty|deleted|removed)[)\]]"
    r"|there are no comments available for this review\.?|.*this is an automated posting\.?"
    r"|(?:the|this) (?:user|guest|customer) (?:didn.t|did not|only) (?:write|leave|left) a "
    r"(?:review|comment|rating).*)$"
)
_COMBINING = b"\xcc"  # opens each accent that is stored apart from its letter


def clean(cells: pl.Series, *, title: bool = False) -> pl.Series:
    """Keep only the customer's words; null where there are none.

    Examples
    --------
    >>> clean(pl.Series(["Warm &amp; dry<br>I <3 it", "No Negative"])).to_list()
    ['Warm & dry\\nI <3 it', None]
    """
    text = as_text(cells)
    if not text.count():
        return text
    text = changed(text, text.str.starts_with('["'), _join_lists)
    text = changed(text, text.str.contains(_ENTITY), _unescape)
    text = changed(text, text.str.contains(_MARKED_UP), partial(_replace, patterns=_MARKUP))
    for frame, sign in (_FRAMES | {_STAR_TITLE: None} if title else _FRAMES).items():
        strip = partial(_replace, patterns={frame: "${1}"})
        text = changed(text, text.str.contains(sign or frame), strip)
    apart = text.cast(pl.Binary).bin.contains(_COMBINING) | text.str.contains("\u3099|\u309a")
    text = changed(text, apart, lambda cells: cells.str.normalize("NFC"))
    short = nulled(text, text.str.len_bytes() > 160)
    return nulled(text, short.str.contains(_PLACEHOLDER))


def without_echo(title: pl.Series, body: pl.Series) -> pl.Series:
    """Blank each title that only repeats the opening of its body, as sites make them up."""
    stem = pl.col("title").str.strip_chars_end(".… ").str.to_lowercase()
    opening = pl.col("body").str.head(stem.str.len_chars() + 1).str.to_lowercase()
    # "Good" does not open "Goodness me", but a title that ends in dots may stop inside a word.
    whole = ~opening.str.strip_prefix(stem).str.contains(r"^[\p{Latin}\p{Cyrillic}\d]")
    cut = pl.col("title").str.contains(r"(?:\.\.\.|…)$")
    echo = opening.str.starts_with(stem) & (whole | cut)
    pair = pl.DataFrame({"title": title, "body": body}).lazy()
    return nulled(title, pair.select(echo).collect().to_series())


def _join_lists(cells: pl.Series) -> pl.Series:
    return as_text(pl.Series([_joined(cell) for cell in cells]))


def _joined(cell: str) -> str:
    """Put the items of a JSON list of strings on lines of their own."""
    try:
        return "\n".join(json.loads(cell)).encode(errors="replace").decode()
    except (ValueError, TypeError, RecursionError):
        return cell


def _unescape(text: pl.Series) -> pl.Series:
    # Only entities closed by a semicolon: html.unescape alone turns "bed&notes" into "bed¬es".
    for _ in range(2):  # scrapers often escape twice
        found = text.str.extract_all(_ENTITY).explode().drop_nulls().unique().to_list()
        plain = [html.unescape(entity).replace("\xa0", " ") for entity in found]
        text = text.str.replace_many(found, plain) if found else text
    return as_text(text)


def _replace(text: pl.Series, patterns: dict[str, str]) -> pl.Series:
    for pattern, replacement in patterns.items():
        text = text.str.replace_all(pattern, replacement)
    return as_text(text)
