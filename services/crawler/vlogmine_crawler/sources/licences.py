"""Gives each licence one name, and decides whether the operator's filter lets it pass."""

import re
from collections.abc import Sequence

UNKNOWN = "unknown"
YOUTUBE_STANDARD = "YouTube-Standard"
LONGEST = 200

# Keyed by the words that `_words` leaves.
_NAMED = {
    "": "",
    "unknown": "",
    "n/a": "",
    "cc0": "CC0-1.0",
    "cc0 1.0": "CC0-1.0",
    "zero": "CC0-1.0",
    "zero 1.0": "CC0-1.0",
    "public domain dedication": "CC0-1.0",
    "cc0 1.0 public domain dedication": "CC0-1.0",
    "public domain": "CC-PDM-1.0",
    "public domain mark": "CC-PDM-1.0",
    "public domain mark 1.0": "CC-PDM-1.0",
    "pdm": "CC-PDM-1.0",
    "pdm 1.0": "CC-PDM-1.0",
    "free of known copyright restrictions": "CC-PDM-1.0",
    "pddc": "CC-PDDC",
    "standard youtube": YOUTUBE_STANDARD,
    "youtube standard": YOUTUBE_STANDARD,
    "all rights reserved": "All-Rights-Reserved",
}
_PUBLIC_DOMAIN_PATHS = {
    "publicdomain/zero": "CC0-1.0",
    "publicdomain/mark": "CC-PDM-1.0",
    "licenses/publicdomain": "CC-PDDC",
}
_TERMS = {
    "attribution": "by",
    "non ?commercial": "nc",
    "no ?deriv(ative)?s?( works)?": "nd",
    "share ?alike": "sa",
}
_FILLERS = (
    r"creative commons|cc|licen[cs]ed under( an?| the)?|licen[cs]e|reuse allowed"
    r"|international|unported|generic|universal"
)


def normalise(text: str) -> str:
    """An SPDX id, without a version where the site states none; empty for an unknown licence.

    Wording that is not wholly understood stays as it is, so "not CC BY" never becomes CC-BY.
    """
    text = " ".join(text[:LONGEST].split())
    if link := re.fullmatch(r"(?:https?://)?(?:www\.)?creativecommons\.org/(\S+)", text, re.I):
        return _from_path(link[1].lower()) or text
    words = _words(text)
    return _NAMED[words] if words in _NAMED else _creative_commons(words) or text


def is_allowed(licence: str, allowed: Sequence[str]) -> bool:
    """An empty filter allows all. `CC-BY` allows each of its versions, but not CC-BY-NC."""
    name = (normalise(licence) or UNKNOWN).casefold()
    families = ((normalise(entry) or UNKNOWN).casefold() for entry in allowed)
    return not allowed or any(
        re.fullmatch(rf"{re.escape(family)}({_narrowing(family)})?", name) for family in families
    )


def _narrowing(family: str) -> str:
    """What may follow the name: a version and a country, or after a version a country."""
    country = "-[a-z]{2,3}"
    return country if re.search(r"\d\.\d$", family) else rf"-\d\.\d({country})?"


def _words(text: str) -> str:
    words = re.sub(r"[\s_,():\u2010-\u2015-]+", " ", text.lower()).rstrip(".")
    for wording, term in _TERMS.items():
        words = re.sub(rf"\b{wording}\b", term, words)
    words = " ".join(re.sub(rf"\b({_FILLERS})\b", " ", re.sub(r"\bv(?=\d)", "", words)).split())
    # "Creative Commons" alone is not an unknown licence's empty text, nor any one licence.
    return words or text.lower()


def _from_path(path: str) -> str:
    for start, name in _PUBLIC_DOMAIN_PATHS.items():
        if path.startswith(start):
            return name
    parts = re.match(r"licenses/([a-z-]+)(?:/(\d\.\d)(?:/([a-z]{2,3})\b)?)?", path)
    return _creative_commons(" ".join(parts.groups("")).replace("-", " ").strip()) if parts else ""


def _creative_commons(words: str) -> str:
    found = re.fullmatch(
        r"by((?: (?:nc|nd|sa))*)(?: (\d\.\d)(?: (?!nc|nd|sa)([a-z]{2,3}))?)?", words
    )
    if not found:
        return ""
    parts = ["cc", "by", *sorted(set(found[1].split())), found[2], found[3]]
    return "-".join(filter(None, parts)).upper()
