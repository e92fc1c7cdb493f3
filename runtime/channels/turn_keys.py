"""Where a turn is stored and queued."""

from intents.origin import Origin
from runtime.channels import conversations
from workers.changes import Change, enqueue
from workers.store import Store

TURNS_QUEUE = "turns"


def turn_key(turn: str) -> str:
    return f"intentd:turn:{turn}"


def turn_job(turn: str) -> str:
    return f"turn:{turn}"


def queueing(turn: str, conversation: str | None, *, has_journal: bool = False) -> Change:
    """Queue a turn in its conversation's line, or in none."""
    line = None if conversation is None else conversations.key("line", conversation)
    return enqueue(
        turn_job(turn),
        "turn",
        [turn],
        pool="turns",
        queue=TURNS_QUEUE,
        owner=turn_key(turn),
        line=line,
        has_journal=has_journal,
    )


async def load_turn(store: Store, turn: str) -> tuple[Origin, int]:
    return unpacked(*await store.read("HMGET", turn_key(turn), "origin", "at"))


def unpacked(origin: str, at: str) -> tuple[Origin, int]:
    """A turn's origin, and when it was accepted. A claim brings both."""
    return Origin.model_validate_json(origin), int(at)


def turn_of(job: str) -> str:
    return job.removeprefix("turn:")
