"""Mask emails and phone numbers, at the same length so that offsets still hold."""

import re

import polars as pl

# Quick tests in polars pick the few texts that are worth a closer look.
_MAYBE = r"@|[0-9](?:[ ()./\u{a0}\u{2010}-\u{2015}-]{0,3}[0-9]){6}"
_EMAIL = re.compile(r"[\w.%+'-]{1,64} ?@ ?[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[^\W\d]{2,24}")
_DIGITS = re.compile(r"\+?\(?[0-9](?:[ ()./\xa0\u2010-\u2015-]{0,3}[0-9]){6,}")
_DAY = r"(?:[0-3]?\d([./-])[0-3]?\d[./-](?:19|20)?\d\d|(?:19|20)\d\d[./-][01]?\d[./-][0-3]?\d)"
_NOT_A_PHONE = re.compile(
    rf"\(?(?:{_DAY}(?:[ -]+{_DAY})?(?: \d\d?)?"  # dates, with the start of a time
    r"|\d\d?(?:/\d\d?)?[ -]+\d\d?/\d\d?(?:/\d{2,4})?"  # spans of days
    r"|(?:19|20)\d\d(?:[ /-]+(?:19|20)\d\d)+"  # years
    r"|\d{1,3}\.\d\d ?[-/] ?\d{1,3}\.\d\d"  # spans of times or prices
    r"|[1-9]\d{0,2}(?:[ .]000)+)"
)


def _hide(match: re.Match[str]) -> str:
    return "*" * len(match[0])


def _hide_phone(match: re.Match[str]) -> str:
    return match[0] if _NOT_A_PHONE.fullmatch(match[0]) else _hide(match)


def masked(texts: pl.Series) -> pl.Series:
    """Replace each email address and phone number with as many asterisks.

    Examples
    --------
    >>> masked(pl.Series(["Ring 020 7946 0018 or a@example.com by 12/03/2024"])).item()
    'Ring ************* or ************* by 12/03/2024'
    """
    rows = texts.str.contains(_MAYBE).arg_true()
    if rows.is_empty():
        return texts
    hidden = [
        _DIGITS.sub(_hide_phone, _EMAIL.sub(_hide, text) if "@" in text else text)
        for text in texts.gather(rows)
    ]
    return texts.clone().scatter(rows, hidden)
