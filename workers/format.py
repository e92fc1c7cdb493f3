"""The version of what is stored, and what is required of the server that stores it."""

from redis.exceptions import ResponseError

from intents.errors import PermanentError
from workers.store import Store

FORMAT = 1
FORMAT_KEY = "intentd:format"
UNFINISHED = "999999"
"""The stored format while a restore is under way. It is a number, so that no version would start on it."""
UNKNOWN_SYNC = "Redis does not say how often it syncs. Make sure that appendfsync is always."


async def check_server(store: Store, mark: bool = True) -> None:
    """`mark` records the format in a server that has none."""
    if int((await _info(store, "server"))["redis_version"].split(".")[0]) < 7:
        raise PermanentError("intentd needs Redis 7 or later, or Valkey. Upgrade the server.")
    if (stored := await store.read("GET", FORMAT_KEY)) is None:
        if mark:
            await store.read("SET", FORMAT_KEY, FORMAT, "NX")
    elif stored == UNFINISHED:
        raise PermanentError("A restore has not finished. Run `intentd restore FILE --replace`.")
    elif int(stored) > FORMAT:
        raise PermanentError(
            f"This data was stored by a newer intentd (format {stored}; this version reads format {FORMAT}). "
            "Upgrade intentd. Nothing was changed."
        )


async def server_warnings(store: Store) -> list[str]:
    """The ways in which the server's settings weaken the promise that nothing is lost."""
    warnings = []
    memory = await _info(store, "memory")
    if (policy := memory.get("maxmemory_policy", "noeviction")) != "noeviction":
        warnings.append(f"Redis may evict keys (maxmemory-policy {policy}) and so lose work. Set noeviction.")
    if 0 < int(memory.get("maxmemory", 0)) <= int(memory["used_memory"]):
        warnings.append("Redis has reached maxmemory, so new work is refused. Raise it.")
    if (await _info(store, "persistence")).get("aof_enabled") != "1":
        return [*warnings, "Redis keeps no append-only file, so a crash loses work. Set appendonly yes."]
    try:
        sync = (await store.read("CONFIG", "GET", "appendfsync"))[1]
    except (ResponseError, IndexError):
        return [*warnings, UNKNOWN_SYNC]
    if sync != "always":
        warnings.append(f"Redis syncs less than always (appendfsync {sync}), so a crash can lose work. Set always.")
    return warnings


async def _info(store: Store, section: str) -> dict[str, str]:
    lines = (await store.read("INFO", section)).splitlines()
    return dict(line.split(":", 1) for line in lines if ":" in line)
