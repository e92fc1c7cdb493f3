"""The shape of a whole message: courtesy around it, and signs that it holds more than one request."""

import re
from functools import lru_cache

from roles.phrases import opened, tidied
from roles.timewords.phrases import leading
from roles.timewords.traces import may_name_a_day
from roles.timewords.words import Words, words_of

_PREAMBLE = (
    r'(?:(?:please|hello|quick|quickly|intentd|,|!|"|go ahead and|help me|you (?:need|have) to'
    r"|(?:be|make) sure to|make sure you|remember to(?= remind)|(?:don't|do not) forget to(?= remind| wake)"
    r"|let 's|lets|(?:i (?:really )?(?:need|want|have|would like)|i'd like) to(?! (?:be|get up|wake) )"
    r"|i (?:must|gotta|wanna)|(?:can|could|may) i(?= have | get | see )) )*"
)
_VOCATIVE = r"[a-z]+ (?:, |(?=(?:can|could|would|will) you |please |i (?:need|want) ))"
_NO_NAME = r"(?:no|not|dont|never|later|soon|how|why|when|what|where|who|if|do|did|should|unless|maybe|say|translate) "
_TAG = r"(?:(?:will|would|can) you|[,;?!.]) "
_MOST_LAYERS = 8

_HEDGE = (
    r"(?:no|yes|yeah|oh|um|hmm|oops|sorry|actually|well|ok|,|i mean|i meant|i said|make it|make that|say|maybe|probably"
    r"|how about|about|roughly|for|by|just|both(?= [ap]m)|it 's|its|it is|that 's|do"
    r"|go with|try|use|set it (?:for|to)|remind me)"
)
_AFTERWORD = (
    r"(?:,|then|instead|please|sorry|obviously|of course|i think|i guess|i mean|maybe|or so|works"
    r"|(?:is|would be|will be|sounds) (?:fine|good|great|ok)|(?:will|should) do)"
)

# Narrower than `roles.sentences.is_request`, for a reminder's text is itself an order: "call Sam and tell him why".
_TO_THE_ASSISTANT = (
    r"(?:what|whats|who|how|when|where|why|which) (?:'s|is|are|was|do|does|did|will|time|much|many|long) |whats "
    r"|(?:can|could|would|will|do|are) you |please |is (?:it|there) "
    r"|(?:tell|show|give|send|remind|wake|text|ping|read|find|get|alert|notify) (?:me|us) |let me know "
    r"|(?:set|start|create|make|add|cancel|stop|delete|pause|resume|list|show) (?:\S+ ){0,5}(?:timer|alarm|reminder)s? "
    r"|(?:add|put|remove) (?:\S+ ){1,8}(?:list|calendar) |(?:remember|forget) (?:that|my) "
    r"|an? (?:timer|reminder) |write (?:me|an? (?:poem|haiku|story|joke)) "
    r"|(?:translate|summari[sz]e|explain|define|search|look up|snooze) |play (?:some )?(?:music|jazz) "
    r"|(?:check |get |show )?(?:the )?(?:weather|forecast|news) "
)
_SECOND_REQUEST = (
    rf"(?:and|then|also|plus|but|[,.;!?]) (?:(?:also|then|now) )*(?:{_TO_THE_ASSISTANT})"
    r"|and also |[.;!?] (?:also|then|and) "
    r"|\? \S|(?:never ?mind|scratch that|just kidding|by the way|btw) |[,.-] (?:no|wait|actually|sorry|i mean|not) "
)
_SECOND_SENTENCE = re.compile(r"\n|\b(?!(?i:prof|sept|tues|thur|thurs|approx)\.)[^\W\d]{4,40}[.!] +[^\W\d]")


@lru_cache(maxsize=64)  # several roles try each message
def request_in(text: str) -> Words:
    """Without the courtesies that any request may have, and the ways of leading up to one of these."""
    words = words_of(text)
    for _ in range(_MOST_LAYERS):  # each round reads the whole text again
        if len(shorter := _trimmed(words)) == len(words):
            break
        words = shorter
    return words


def _trimmed(words: Words) -> Words:
    if words.line.endswith('" ') and words.line.count('"') % 2:
        return words[:-1]
    words = words[len(words) - len(words_of(opened(words.typed) or "")) :].without(_PREAMBLE)
    kept = len(words_of(tidied(words.typed)))
    words = words[: kept + 2 * (words[kept : kept + 2].line == "for me ")]  # that may be part of a reminder's text
    end = len(words)
    while size := next((n for n in (1, 2) if n <= end and words[end - n : end].fit(_TAG) is not None), 0):
        end -= size
    return words[:end]


def answer_in(text: str) -> Words:
    """An answer without the words around it: "um, make it 5pm then"."""
    words = request_in(text)
    return (words.fit(rf"(?:{_HEDGE} )*(?P<answer>.+?)(?:{_AFTERWORD} )*") or {}).get("answer", words)


def without_vocative(words: Words) -> Words:
    """People give an assistant a name of their own: "Jeeves, wake me at 7"."""
    first = words[:1]
    if words.after(_VOCATIVE) is None or first.has(_NO_NAME) or leading(first) or may_name_a_day(first):
        return words
    return request_in(words.without(_VOCATIVE).typed)


def asks_for_more(words: Words) -> bool:
    return words.has(_SECOND_REQUEST) or _SECOND_SENTENCE.search(words.typed) is not None
