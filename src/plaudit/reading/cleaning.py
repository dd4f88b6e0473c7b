"""From a cell to what the customer wrote: no markup, placeholder or reply."""

import html
import json
from functools import partial, reduce
from operator import or_

import polars as pl

from plaudit.reading.table import as_text, changed, nulled

_TAG_END = r"""(?:\s+[a-z:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)|\s+(?:controls|hidden))*\s*/?>"""
_BLOCK_TAGS = "br|p|div|li|ul|ol|h[1-6]|tr|table|hr|blockquote"
_INLINE_TAGS = "a|b|i|u|em|strong|span|font|img|input|video|source|sup|sub|td"
_REPLY = (
    r"(?:(?:Response|Reply) from (?:the )?(?:owner|host|property)"
    r"|(?:Owner|Management)(?:'s)? (?:[Rr]esponse|[Rr]eply))[^\n:]{0,40}[:\n](?s:.*)"
)
_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8}[0-9]?);"
# In order: strings of which a cell must hold one, a pattern, and its replacement.
# Only known tags go, so that "<3" and "[sic]" stay.
_RULES = [
    (["\x1b", "\0"], r"\x1b\[[0-9;]*m|\x00", ""),
    (["\r", "_x000D_"], r"\r\n?|(?:_x000D_)+\n?", "\n"),
    (["\\n", "\\r"], r"([.!?,:)] ?)(?:\\[rn])+", "${1}\n"),
    (["[[VIDEOID:", "[[ASIN:"], r"\[\[(?:VIDEOID|ASIN):[0-9A-Za-z]+ ?([^\]]*)\]\]", "${1}"),
    (["The media could"], r"The media could not be loaded\.", ""),
    (["<!--", "<style", "[img]"], r"(?s)<!--.*?-->|<style.*?</style>|\[img\].*?\[/img\]", ""),
    (["<"], rf"(?i)</?(?:{_BLOCK_TAGS}){_TAG_END}", "\n"),
    (["<"], rf"(?i)</?(?:{_INLINE_TAGS}){_TAG_END}", ""),
    (["[/", "[*]"], r"(?i)\[/?(?:h[1-6]|o?list|\*|hr|quote|table|t[rdh]|p)(?:=[^\]]*)?\]", "\n"),
    (["[/"], r"(?i)\[/?(?:[biu]|strike|spoiler|url|noparse|code|color|size)(?:=[^\]]*)?\]", ""),
    (["\n"], r"\n\s*\n\s*", "\n\n"),
    (["(Transl"], r"(?s)^.*?\(Translated by Google\)(.*?)(?:\(Original\).*)?$", "${1}"),
    (["esponse", "eply"], rf"(?:^|\n)\s*{_REPLY}", ""),
    (["\n"], r"\n\s*(?:(?:Read|Show|See) (?:more|less)|More)\s*$", ""),
    (["Read more"], r"([.!?…]) ?Read more\s*$", "${1}"),
    (["Verified |"], r"^(?:✅ )?(?:Trip|Not) Verified \|", ""),
    ([" 5 "], r"^[0-5](?:[.,][0-9])? (?:out of|von|sur|de|su) 5 \S+ *\n", ""),
]
# A cell that matches none of these needs no tidying. They are apart because each is fast alone.
_SIGNS = (
    r"[<\[\r\x00\x1b\\]|_x000D_|\(Transl",
    _ENTITY,
    r"\n\s*(?:Re|Ow|Ma|Show |See |More|The media)",
    r"\u3099|\u309a",
    r"^(?:Re[sp]|Owner|Manag|The media|✅|Trip V|Not V|[0-5][ .,].{0,10} 5 )",
    r"Read more$",
)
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
    suspect = reduce(or_, map(text.str.contains, _SIGNS))
    text = changed(text, suspect | text.cast(pl.Binary).bin.contains(_COMBINING), _tidy)
    if title:
        text = changed(text, text.str.contains(_STAR_TITLE), partial(_replace, _STAR_TITLE, ""))
    short = nulled(text, text.str.len_bytes() > 160)
    return nulled(text, short.str.contains(_PLACEHOLDER))


def _tidy(text: pl.Series) -> pl.Series:
    text = changed(text, text.str.starts_with('["'), _join_lists)
    text = changed(text, text.str.contains(_ENTITY), _unescape)
    for signs, pattern, replacement in _RULES:
        signed = reduce(or_, (text.str.contains(sign, literal=True) for sign in signs))
        text = changed(text, signed, partial(_replace, pattern, replacement))
    return text.str.normalize("NFC")


def _replace(pattern: str, replacement: str, text: pl.Series) -> pl.Series:
    return as_text(text.str.replace_all(pattern, replacement))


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
