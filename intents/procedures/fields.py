"""The keys of a procedure as people spell them, and the parts of one step that is written as text."""

import re

from intents.errors import InvalidWorkflowError
from intents.procedures.placeholders import is_secret
from intents.wording import one_line

OF_A_STEP = ("action", "expect", "data", "keep", "replay")
KEYED = re.compile(r"[*_]{0,2}([^\W\d_][\w -]{0,24}?)[*_]{0,2}\s*[:\uff1a](?!//)[*_]{0,2}\s*(.*)")
ARROW = re.compile(r"(?:^|\s)(?:-+>|=>|→|⇒)\s")

_SYNONYMS = {
    "name": "title procedure test test_case",
    "url": "address start start_at base_url",
    "hosts": "host allowed_hosts",
    "preconditions": "precondition pre_conditions pre_condition prerequisites given setup",
    "steps": "test_steps",
    "action": "do step test_step",
    "expect": "expected expects expectation result verify verification",
    "data": "test_data",
}
_KEYS = {word: key for key, words in _SYNONYMS.items() for word in words.split()}
_KEYS |= {f"expected_{word}": "expect" for word in "result results outcome output behaviour behavior".split()}
_INLINE = re.compile(
    r"[.;,]?(?<![\s*_]test)(?<!^test)\s+"
    r"(?=[*_]{0,2}(?:expect(?:ed)?(?: results?| outcome)?|(?:test )?data|keep)[*_]{0,2}:)",
    re.IGNORECASE,
)
_PAIR = re.compile(r"(?:^|[,;]\s*)([^\W\d][\w -]{0,40}?)\s*(?:=|:(?!//))\s*")
_ONLY_CHECKS = re.compile(r"(?:verify|check|confirm|assert) that\s", re.IGNORECASE)


def refusal(*faults: str) -> InvalidWorkflowError:
    return InvalidWorkflowError(faults, "procedure")


def key_of(written: str) -> str:
    plain = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", written)).strip("_").lower()
    return _KEYS.get(plain, plain)


def is_a_pair(line: str) -> bool:
    return _PAIR.match(line) is not None


def pairs_in(text: str) -> dict[str, str]:
    """`a = 1, b = 2`, or one to a line. Anything else is one value."""
    lines = list(filter(None, map(str.strip, text.splitlines())))
    pairs: dict[str, str] = {}
    if not all(map(is_a_pair, lines)):
        if any(map(is_secret, re.findall(r"\b(\w+)\s*[:=]", text))):
            raise refusal("Data with a secret must be written as pairs, such as: email = ann@example.com, password = x")
        return {"data": text.strip()}
    for line in lines:
        marks = unquoted(_PAIR, line)
        for mark, end in zip(marks, [*(each.start() for each in marks[1:]), len(line)], strict=True):
            pairs[mark[1]] = re.sub(r'^["“`](.*)["”`]$', r"\1", line[mark.end() : end].strip())
    return pairs


def step_of(text: str, is_precondition: bool) -> dict[str, str]:
    """A precondition that is one plain sentence is both what to bring about and what to verify."""
    step, key = dict[str, str](), "action"
    for part in (part for line in text.splitlines() for part in _INLINE.split(line.strip())):
        if (keyed := KEYED.fullmatch(part)) and key_of(keyed[1]) in OF_A_STEP:
            key, part = key_of(keyed[1]), keyed[2]
            if key in ("action", "expect") and "expect" in step:
                raise _several(text)
        step[key] = f"{step.get(key, '')}\n{part}".strip()
    action = step.get("action", "")
    if "expect" not in step and (arrows := unquoted(ARROW, action)):
        if len(arrows) > 1:
            raise _several(text)
        step |= {"action": action[: arrows[0].start()], "expect": action[arrows[0].end() :]}
    if "expect" not in step and _ONLY_CHECKS.match(action):
        step |= {"action": "", "expect": action}
    if (keep := step.get("keep")) and re.fullmatch(r"[\w-]+", keep):
        step["keep"] = f"{keep} ="
    return step | {"expect": action} if is_precondition and "expect" not in step else step


def _several(text: str) -> InvalidWorkflowError:
    start = one_line(text.strip().partition("\n")[0], 60)
    return refusal(f"'{start}' seems to be several steps. Number each, and give it one 'Expected:'.")


def unquoted(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """A quotation mark with no partner, as for inches, quotes nothing."""
    blanked = re.sub(r'["“][^"“”\n]*["”]', lambda quoted: '"' * len(quoted[0]), text)
    return list(pattern.finditer(blanked))
