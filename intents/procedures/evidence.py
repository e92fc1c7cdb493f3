"""Checks a model's word against what was seen, and says how to check the same again with no model."""

import re
from collections.abc import Iterable, Iterator, Mapping

from intents.procedures.placeholders import abstracted, filled
from intents.procedures.results import Finding

_IDS = re.compile(r"\[e\d+(?: at \d+,\d+)?\] ?")
_LETTER = r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\uffef]"  # of a script that parts its words
_START = rf"(?!(?<={_LETTER}){_LETTER}|(?<=\d[.,])\d)"
_END = rf"(?!(?<={_LETTER}){_LETTER}|(?<=\d)[.,]\d)"
_LEAD = re.compile(r"(?<!\S)[^\W\d_]+(?:['\u2019]t)? \Z")
_BEFORE = 30


def seen_in(texts: Iterable[str]) -> str:
    """Without the ids and positions, which differ from run to run."""
    return _IDS.sub("", "\n".join(texts))


def holds(text: str, seen: str) -> bool:
    """As whole words, whatever the letter case and spacing: "Total 5" is not in "Total 50", nor "5" in "2.5"."""
    return next(leads_of(text, seen), None) is not None


def leads_of(text: str, seen: str) -> Iterator[str]:
    """For each place where it holds, the word just before, if there is one: "Not paid" is no longer "Paid"."""
    words = re.findall(r"[^\s|]+", _IDS.sub("", text))
    pattern = _START + r"[\s|]+".join(map(re.escape, words)) + _END
    for found in re.finditer(pattern, seen, re.IGNORECASE) if words else ():
        lead = _LEAD.search(seen, max(found.start() - _BEFORE, 0), found.start())
        yield lead[0].strip() if lead else ""


def landmark_of(page: str) -> str:
    """What tells a page from an error page, on which anything is lacking."""
    headings = re.findall(r"^heading: [^\d\n]{1,200}$", page, re.MULTILINE)
    return str(next(iter(headings or re.findall(r"^Title: [^\d\n]{0,200}", page, re.MULTILINE)), ""))


def finding(name: str, value: str, seen: str, data: Mapping[str, str]) -> Finding | None:
    """None if nothing around the value singles it out."""
    for found in list(re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", seen))[:10]:
        lead = seen[max(found.start() - _BEFORE, 0) : found.start()]
        before = re.sub(r"^\S*\s", "", lead, count=1) if len(lead) == _BEFORE and lead.split()[1:] else lead
        after = re.match(r"[^\w\n]*[^\W\d]*", seen[found.end() : found.end() + _BEFORE])
        before = before.rstrip(" ").rpartition("\n")[2] or before
        place = Finding(name=name, before=abstracted(before, data), after=abstracted(after[0] if after else "", data))
        if before.strip() and found_again(place, seen, data) == value:
            return place
    return None


def found_again(place: Finding, seen: str, data: Mapping[str, str]) -> str | None:
    """None unless there is exactly one such value. Numbers nearby may have changed."""
    parts = re.split(r"\d+(?![^{]*\}\})", place.before)
    before = r"\d+".join(re.escape(filled(part, data)) for part in parts)
    after = re.escape(filled(place.after, data)) or "$"
    values = set(re.findall(rf"{before}[ ]*(\S[^\n]{{0,499}}?){after}(?!\w)", seen, re.MULTILINE))
    return values.pop() if len(values) == 1 else None
