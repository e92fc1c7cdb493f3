"""What the user is told when a run ends: its results, and what worked and what did not."""

from intents.references import as_text
from intents.wording import clip, count, one_line
from workers.blobs import Blobs, is_outside
from workers.changes import Change, command, keep_with
from workers.graph.ending import Declared
from workers.graph.layout import run_key
from workers.graph.views import RunView
from workers.store import Store

_LISTED = 10
_RESULT_CHARACTERS = 20_000


def noting(run: str, receipts: list[str], outside: bool) -> list[Change]:
    """Keep a task's receipts for the report."""
    if not receipts:
        return []
    key = f"{run_key(run)}:receipts"
    return [
        *(command("RPUSH", key, receipt) for receipt in receipts),
        command("LTRIM", key, 0, _LISTED - 1),
        command("HINCRBY", run_key(run), "receipts", len(receipts)),
        command("HINCRBY", run_key(run), "outside_receipts", int(outside)),
        keep_with(run_key(run), key),
    ]


async def receipts(store: Store, run: str) -> tuple[list[str], bool]:
    """And whether any may quote outside text."""
    kept: list[str] = await store.read("LRANGE", f"{run_key(run)}:receipts", 0, -1)
    made, outside = (int(each or 0) for each in await store.read("HMGET", run_key(run), "receipts", "outside_receipts"))
    return [*kept, f"And {made - len(kept):,} more."] if made > len(kept) else kept, outside > 0


async def results(store: Store, view: RunView, declared: Declared | None) -> tuple[str, bool]:
    """The run's declared output, or the outputs of its last tasks; and whether any came from outside."""
    if declared is not None:
        return clip(_fields(declared.value), _RESULT_CHARACTERS), declared.outside
    blobs, values = Blobs(store, run_key(view.id)), run_key(view.id)
    ends = await blobs.unpack(await store.read("HGET", values, "reports"))
    last = [task for task in ends if view.tasks[task].status == "succeeded"]
    found, outside = [], False
    for task in last[:_LISTED]:
        output, shown = await store.read("HMGET", values, f"out:{task}", f"shown:{task}")
        outside |= is_outside(output)
        if text := _readable(await blobs.unpack(shown or output)):
            found.append((view.tasks[task].name, text))
    found = [(name, clip(text, _RESULT_CHARACTERS // len(found))) for name, text in found]
    texts = [text if len(found) == 1 else f"**{one_line(name)}**\n{text}" for name, text in found]
    if len(last) > _LISTED:
        texts.append(f"{count(len(last) - _LISTED, 'more result')}: intentd runs show {view.id}")
    return "\n\n".join(texts), outside


def troubles(view: RunView) -> str:
    """Nothing if every task worked or was skipped by its condition."""
    failed = [task for task in view.tasks.values() if task.error is not None]
    if not failed:
        return ""
    lines = []
    if view.error and (stopped := sum(view.error in (task.error or "") for task in failed)):  # the headline gives it
        lines.append(f"- Stopped by that: {count(stopped, 'task')}")
        failed = [task for task in failed if view.error not in (task.error or "")]
    for task in failed[:_LISTED]:
        label = "Failed" if task.status == "failed" else "Partly failed"
        lines.append(f"- {label}: {one_line(task.name)}. {one_line(task.error or '', 400)}")
    if len(failed) > _LISTED:
        lines.append(f"- Failed: {len(failed) - _LISTED:,} more")
    for label, status in (("Skipped", "skipped"), ("Worked", "succeeded")):
        if names := [one_line(task.name) for task in view.tasks.values() if task.status == status and not task.error]:
            more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
            lines.append(f"- {label}: {', '.join(names[:_LISTED])}{more}")
    return "\n".join(lines)


def _readable(output: object) -> str:
    if isinstance(output, list) and all(isinstance(item, str | None) for item in output):
        return "\n".join(f"- {item}" for item in output if item)
    return as_text(output)


def _fields(output: object) -> str:
    """A declared output's parts were named for people. One text needs no name."""
    if not (isinstance(output, dict) and output) or any(map(_is_nested, output.values())):
        return _readable(output)
    texts = {name: _readable(part) for name, part in output.items() if part is not None}
    if len(output) == 1 and isinstance(next(iter(output.values())), str):
        return "".join(texts.values())
    gaps = {name: "\n" if "\n" in text or text.startswith("- ") else " " for name, text in texts.items()}
    return ("\n\n" if "\n" in gaps.values() else "\n").join(f"**{name}:**{gaps[name]}{texts[name]}" for name in texts)


def _is_nested(part: object) -> bool:
    return isinstance(part, dict) or (isinstance(part, list) and not all(isinstance(item, str) for item in part))
