"""Commands without a slash, since Slack keeps messages that start with one for itself."""

import re

from runtime.processor.answers import whereabouts_key
from workers.store import Store

_BY_FORM = re.compile(
    r"(?:(?:help|status|stop|new|pause|resume|ask-again|answer|usage(?: \d{1,3})?|link|users|pair"
    r"|console(?: sign out)?)[.!]?"
    r"|(?:pair|link) (?=[a-z]*\d)(?:\w{8}|\w{10})(?: owner)?"
    r"|(?:pair|users remove) [a-z]\w*:\S+(?: owner)?)",
    re.IGNORECASE,
)
_ANSWER = re.compile(r"answer (\w{6}) \S", re.IGNORECASE)


async def with_slash(store: Store, text: str, waiting: set[str]) -> str:
    """`!` stands for the slash of any command. A built-in one needs neither, where it cannot be ordinary speech."""
    if re.match(r"![a-zA-Z]", text):
        return "/" + text[1:]
    if _BY_FORM.fullmatch(text):
        return "/" + text.rstrip(".!")
    if answer := _ANSWER.match(text):
        question = answer[1].lower()
        if question in waiting or await store.read("EXISTS", whereabouts_key(question)):
            return "/" + text
    return text
