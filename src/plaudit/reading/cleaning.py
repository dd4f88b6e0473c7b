"""From a cell to what the customer wrote: no markup, placeholder or reply."""

import html
import json
from collections.abc import Callable

import polars as pl

from plaudit.reading.table import as_text

_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>]+)|\s+(?:controls|hidden))*\s*/?>"""
_REPLY = r"(?:Response|Reply) from (?:the )?(?:owner|host|property)|(?:Owner|Management)(?:'s)? (?:[Rr]esponse|[Rr]eply)"
# Only known tags go, so that "<3" and "[sic]" stay.
_MARKUP = {
    r"\x1b\[[0-9;]*m|\x00|\[\[(?:VIDEOID|ASIN):\w+\]\]|The media could not be loaded\.": "",
    r"\r\n?|(?:_x000D_)+\n?": "\n",
    r"([.!?,:)] ?)(?:\\[rn])+": "${1}\n",
    r"\[\[ASIN:\w+ ([^\]]*)\]\]": "${1}",
    r"(?s)^.*?\(Translated by Google\)(.*?)(?:\(Original\).*)?$": "${1}",
    rf"(?s)(?:^|\n)\s*(?:{_REPLY})[^\n:]{{0,40}}[:\n].*": "",
    r"(?is)<!--.*?-->|<script\b.*?</script>\s*\z|<style\b[^<>]*>[^<]*</style>|\[img\][^\[]*\[/img\]": "",
    rf"(?i)</?(?:br|p|div|li|ul|ol|h[1-6]|tr|table|hr|blockquote){_ATTRIBUTES}": "\n",
    rf"(?i)</?(?:a|b|i|u|em|strong|span|font|img|input|video|source|sup|sub|small|td){_ATTRIBUTES}": "",
    r"(?i)\[/?(?:h[1-6]|o?list|\*|hr|quote|table|tr|td|th|p)(?:=[^\]]*)?\]": "\n",
    r"(?i)\[/?(?:b|i|u|strike|spoiler|url|noparse|code|color|size)(?:=[^\]]*)?\]": "",
    r"\n\s*\n\s*": "\n\n",
}
# One cheap pass finds the few cells on which the patterns above can match.
_SUSPECT = r"[<\[\r\x00\x1b\\\u0300-\u036f]|_x000D_|\(Transl|media could not|(?:^|\n)\s*(?:Re|Ow|Ma)\w+(?:'s)? (?:from|[Rr]e[sp])"
_ENTITY = r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8}\d?);"
_FOLDED = (
    r"(?:\n\s*|\.\.\. ?|… ?)(?:Read more|Read less|Show more|See more|More)$|([.!?]) ?Read more$"
)
_OPENING = r"^(?:\d(?:[.,]\d)? (?:out of|von|sur|de|su) 5 (?:stars|Sternen|étoiles|estrellas|stelle)\s*(?:\n|$)|(?:✅ )?(?:Trip|Not) Verified \|)"
_PLACEHOLDER = (
    r"(?i)^(?:[-–—_.\s]+|#?n/?a|nan|null|none|undefined|#(?:name\?|value!|ref!|error!)|\[\]"
    r"|[(\[]?(?:no (?:negative|positive|comments?|review|text|title|content|review text)"
    r"(?: (?:provided|given|available|left))?)[)\]]?\.?|[(\[](?:blank|empty|deleted|removed)[)\]]"
    r"|there are no comments available for this review\.?|.*this is an automated posting\.?"
    r"|(?:the|this) (?:user|guest|customer) (?:didn.t|did not|only) (?:write|leave|left) a "
    r"(?:review|comment|rating).*)$"
)
_STAR_TITLE = r"(?i)^(?:(?:one|two|three|four|five) stars?$|\d[.,]\d out of 5 stars|\d stars?$)"


def clean(cells: pl.Series, *, title: bool = False) -> pl.Series:
    """Keep only the customer's words; null where there are none.

    Examples
    --------
    >>> clean(pl.Series(["Warm &amp; dry<br>I <3 it", "No Negative"])).to_list()
    ['Warm & dry\\nI <3 it', None]
    """
    text = as_text(cells)
    text = _where(text, text.str.starts_with('["'), lambda lists: _each(lists, _joined))
    text = _where(text, text.str.contains(_ENTITY), _unescape)
    text = _where(text, text.str.contains(_SUSPECT), _strip_markup)
    text = _where(text, text.str.contains(_FOLDED), lambda s: s.str.replace(_FOLDED, "${1}"))
    for pattern in (_OPENING, _STAR_TITLE) if title else (_OPENING,):
        text = _where(text, text.str.contains(pattern), lambda s, p=pattern: s.str.replace(p, ""))
    short = text.set(text.str.len_bytes() > 160, None)
    return text.set(short.str.contains(_PLACEHOLDER).fill_null(False), None)


def without_echo(title: pl.Series, body: pl.Series) -> pl.Series:
    """Blank each title that only repeats the opening of its body, as sites make them up."""
    stem = pl.col("title").str.strip_chars_end(".… ").str.to_lowercase()
    opening = pl.col("body").str.head(stem.str.len_chars() + 1).str.to_lowercase()
    # "Good" does not open "Goodness me", but a title that ends in dots may stop inside a word.
    whole = ~opening.str.strip_prefix(stem).str.contains(r"^[\p{Latin}\p{Cyrillic}\d]")
    cut = pl.col("title").str.contains(r"(?:\.\.\.|…)$")
    echo = opening.str.starts_with(stem) & (whole | cut)
    pair = pl.DataFrame({"title": title, "body": body}).lazy()
    return title.set(pair.select(echo.fill_null(False)).collect().to_series(), None)


def _where(text: pl.Series, chosen: pl.Series, change: Callable[..., pl.Series]) -> pl.Series:
    rows = chosen.fill_null(False).arg_true()
    return text.clone().scatter(rows, as_text(change(text.gather(rows)))) if len(rows) else text


def _each(text: pl.Series, change: Callable[[str], str]) -> pl.Series:
    return pl.Series([change(value) for value in text], dtype=pl.String)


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
    return text


def _strip_markup(text: pl.Series) -> pl.Series:
    for pattern, replacement in _MARKUP.items():
        text = text.str.replace_all(pattern, replacement)
    return text.str.normalize("NFC")
