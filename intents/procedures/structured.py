"""YAML or JSON that came as text, as in a chat."""

import re
from typing import Any

from intents.procedures.fields import refusal
from intents.wording import one_line

ENDINGS = (".yaml", ".yml", ".json")

_LONGEST = 32 * 1024
_SIGNS = re.compile(r"\A\s*\{\s*\"|^steps:\s*\n(?:.*\n)*?[ ]*- (?:action:|expect:|\{\w)", re.MULTILINE)


def is_structured(text: str) -> bool:
    return _SIGNS.search(text[:_LONGEST]) is not None


def structure_of(text: str) -> Any:
    """Every value stays text."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.events import AliasEvent

    text = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", text.removeprefix("\ufeff"))
    try:
        # Reading YAML is slow, and aliases can make a small text stand for a huge one.
        if len(text) > _LONGEST or any(isinstance(each, AliasEvent) for each in YAML(pure=True).parse(text)):
            raise refusal("YAML or JSON over 32 kB, or with aliases, can be run only with: intentd procedure FILE")
        return YAML(typ="base", pure=True).load(text)
    except (YAMLError, TypeError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise refusal(f"It cannot be read as YAML{where}: {one_line(str(getattr(error, 'problem', error)))}") from None
