"""Tells a fact, a name and a standing instruction from other words that follow "remember" or "call me"."""

import re

from intents.days import MONTHS, WEEKDAYS
from intents.memory import Topic
from roles.sentences import is_order, is_request
from roles.timewords.dates import DAY_NAME

ANY_DAY = rf"(?:{'|'.join(WEEKDAYS)})s?"
ANY_MONTH = "|".join(MONTHS)

_LANGUAGES = (
    "arabic|chinese|czech|danish|dutch|english|finnish|french|german|greek|hebrew|hindi|hungarian|indonesian|italian"
    "|japanese|korean|norwegian|polish|portuguese|romanian|russian|spanish|swedish|thai|turkish|ukrainian|vietnamese"
)
_TONES = "brief|concise|short|formal|informal|casual|friendly|polite|direct|blunt|detailed|playful|serious"
_SPEAK = r"(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)?"
_FROM_NOW = r"(?:from now on|in (?:the )?future|going forward)"
_NO_NAME = (
    rf"(?:{ANY_DAY}|{ANY_MONTH}|{DAY_NAME}|today|tomorrow|tmrw|tonight|now|later|soon|asap|back|again"
    r"|next|this|every|at|in|on|when|if|after|before|around|early|first|sometime|anytime|maybe|noon|midnight|morning"
    r"|afternoon|evening|christmas|easter|new|immediately|an?|the|taxi|cab|uber|lyft|crazy|up|out|not|that|it|names)\b"
)
_NAME = rf"(?!{_NO_NAME})(?-i:(?![a-z])[^\W\d_])[\w'.-]*"
_INSTRUCTIONS: list[tuple[Topic, str]] = [
    ("name", rf"(?:call me|address me as|refer to me as) {_NAME}(?: {_NAME}){{0,2}}"),
    ("name", r"my name(?: is|'s) (?!not\b)(?-i:[A-Z])[\w'.-]*(?: (?-i:[A-Z])[\w'.-]*){0,2}"),
]
_STANDING_INSTRUCTIONS: list[tuple[Topic, str]] = [
    ("name", rf"(?:call me|address me as|refer to me as) (?:(?!{_NO_NAME})[^\W\d_][\w'.-]*|april|may|june)"),
    ("language", rf"{_SPEAK}(?: only)?(?: in)? (?:{_LANGUAGES})"),
    ("tone", rf"(?:be|keep (?:it|your (?:answers|replies))|{_SPEAK})(?: more| less| very)? (?:{_TONES})(?:ly)?"),
    (
        "other",
        rf"(?:never |don't |do not )?(?:(?:{_SPEAK} (?:in|with|without|using|like|as)|address me|sign your) .+"
        rf"|call me (?!{_NO_NAME}).+|(?:use|give me) .*\b(?:emojis?|metric|imperial|celsius|fahrenheit|units|markdown"
        r"|bullets?|lists|tables|jargon|slang|spelling|english|hour|format|answers?|replies|examples?|sources|words)\b.*)",
    ),
]
_STANDING = (
    rf"{_FROM_NOW},? (?:please )?(.+)|(.+?),? {_FROM_NOW}|remember to ((?:always|never) .+)|((?:always|never) .+)"
)

# "That" cannot point at any of these, so what follows it is a clause.
_OWN_SUBJECT = re.compile(
    r"(?:(?:i|im|we|you|he|she|they|it|there)\b\S*|(?:my|our|his|her|their|your|the|an?|all|\w+[^\Wsui]s) \S+) \S",
    re.IGNORECASE,
)
_SETTING = re.compile(
    rf"(?:on|in|at|for|when|whenever|if|after|before|every|next|today|tomorrow|yesterday|{ANY_DAY})\b"
    r".* (?:i|we)\b\S* \S",
    re.IGNORECASE,
)
# A label with its number, or another script, of which English grammar says nothing.
_NEEDS_NO_VERB = re.compile(r"(?:(?!(?:in|on|at|from|of)\b)\w+ ){1,3}#?\d[\d -]*$|(?=\w)[^\x00-\u024f]")
_VERB = re.compile(
    r" (?:am|is|are|was|were|has|have|had|will|can|cannot|must|should|do|does|did|go|went|got|took|gave|lent|left|put"
    r"|met|made|bought|sold|said|told|paid|lost|won|keep|need|like|live|come|cost|\w+n't|\w+'(?:m|re|ve|ll))\b"
    r"|[=:] ?\S|\w's (?:an?|at|in|on|\w+ing)\b",
    re.IGNORECASE,
)
_ENDING_OF_A_VERB = re.compile(
    r"(?:(?!(?:in|on|at|with|from|about|of|for|by|near|the)\b)\S+ ){1,4}?"
    r"(?!(?:this|his|its|called|named)\b)[a-z]+(?:[^\Ws]s|sses|ed)(?= \S)"
)
_RELATIVE = re.compile(
    r"(?<!\band)(?<!\bor) (?:we|you|they|that|which|who|where|when|I|i|he|she)\b|^[a-z]+ (?:my|our|the)\b"
)
_RECOLLECTION = re.compile(
    r"(?:(?:one|other|last|first) )*(?:time|day|night|summer|year|weekend|trip|guy|girl|thing|place)\b"
    r"(?! (?:is|are|\w+ is)\b)|the (?:\w+ )?(?:time|day|night|summer) (?:we|you|when|that)\b"
    r"|(?:when|how|what|who|where|why)\b(?! i (?:say|ask)\b)",
    re.IGNORECASE,
)


def instruction_in(said: str) -> tuple[Topic, str] | None:
    """A name needs no "from now on". Anything else without it may be meant for one answer only."""
    if len(said) > 300:
        return None
    standing = re.fullmatch(_STANDING, said, re.IGNORECASE)
    wish = next(filter(None, standing.groups())) if standing else said
    for topic, form in _INSTRUCTIONS + (_STANDING_INSTRUCTIONS if standing else []):
        if re.fullmatch(f"(?:always )?(?:{form})", wish, re.IGNORECASE):
            return topic, wish
    return None


def is_a_fact(words: str) -> bool:
    """Whether they are a clause. In "remember that time we went to Paris", "that" points at a noun instead."""
    if _RECOLLECTION.match(words):
        return False
    if _OWN_SUBJECT.match(words) or _SETTING.match(words) or _NEEDS_NO_VERB.match(words):
        return True
    verb = _ENDING_OF_A_VERB.match(words) or _VERB.search(words)
    return verb is not None and not _RELATIVE.search(words[: verb.end()])


def is_a_note(words: str) -> bool:
    """After a colon anything may be kept, except what asks for something to be done."""
    return is_a_fact(words) or not (is_request(words) or is_order(words) or re.match("(?i)to ", words))
