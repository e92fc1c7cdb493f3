"""A procedure's run: its workflow, and the records that go with it."""

from intents.errors import PermanentError
from intents.origin import Origin
from intents.procedures.compiling import compile_procedure, tools_of
from intents.procedures.definition import Procedure
from intents.wording import one_line, suggest
from intents.workflow import WorkflowIntent
from runtime.procedures.records import Procedures, id_of
from runtime.services import Services
from workers.changes import Change, command
from workers.store import Store


def runs_key(user: str) -> str:
    return f"intentd:procedure-runs:{user}"


async def named(store: Store, user: str, name: str) -> Procedure:
    procedures = Procedures(store, user)
    if (found := await procedures.get(id_of(name))) is None:
        names = [each.name for each in (await procedures.latest(0, 50))[0]]
        raise PermanentError(
            f"You have run no procedure called '{one_line(name)}'.{suggest(name, names)} "
            "To run a new one, give its address and its numbered steps."
        )
    return found


async def prepared(
    services: Services, run: str, procedure: Procedure, origin: Origin, now_ms: int, *, fresh: bool = False
) -> tuple[WorkflowIntent, list[Change]]:
    settings, key = services.settings, runs_key(origin.user)
    tools_of(procedure, services.loader.library.catalogue)  # so that a misspelt one is refused before anything runs
    workflow = compile_procedure(
        procedure, fresh=fresh, locate_ahead=settings.locate_ahead, unattended=origin.unattended
    )
    return workflow, [
        *await Procedures(services.store, origin.user).keeping(procedure, run, now_ms),
        command("ZADD", key, now_ms, run),
        command("ZREMRANGEBYSCORE", key, 0, now_ms - 2 * settings.retention_ms),
        command("PEXPIRE", key, 2 * settings.retention_ms),
    ]
