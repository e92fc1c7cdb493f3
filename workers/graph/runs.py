"""The changes that start, steer and end a run."""

from typing import NamedTuple

from intents.workflow import INPUT, WorkflowIntent
from workers.blobs import Blobs
from workers.changes import Change, expect_field, set_fields
from workers.graph.layout import ROOT, Grant, Header, Layout, run_key
from workers.store import Store


class Hold(NamedTuple):
    """Keeps a run from starting until it is approved."""

    question: tuple[str, str]
    """The key and field of the question's record, which a cancellation removes."""
    grant: Grant


def starting(
    store: Store,
    run: str,
    workflow: WorkflowIntent,
    header: Header,
    *,
    reports: bool,
    listed_in: str,
    index: str,
    retention_ms: int,
    held: Hold | None = None,
) -> list[Change]:
    """Store and start a workflow that has passed validation.

    It is a member of `listed_in` while it runs, and `views.recent` finds it under `index` as well as among all runs.
    """
    key = run_key(run)
    blobs = Blobs(store, key)
    layout = Layout(header, blobs, ROOT)
    layout.add_graph(workflow, {INPUT: INPUT})
    outline = [(task.id, task.title) for task in workflow.tasks]
    fields = layout.fields | {
        INPUT: blobs.pack(blobs.plain(workflow.input), header.outside),
        "header": blobs.pack_model(header),
        "outline": blobs.pack(outline),
        "name": workflow.name,
        "user": header.origin.user,
        "conversation": header.origin.conversation,
        "listed": listed_in,
        "index": index,
        "keep": str(retention_ms),
    }
    if reports or workflow.output is not None:  # otherwise its end needs no worker
        sources = {source for sources in workflow.predecessors.values() for source in sources}
        fields["reports"] = blobs.pack([task for task, _ in outline if task not in sources])
    if held is not None:
        fields["approved_header"] = blobs.pack_model(header.model_copy(update={"grant": held.grant}))
    start = ("start_run", run) if held is None else ("hold_run", run, held.question)
    return [expect_field(key, "status", None), set_fields(key, fields), *blobs.saving(), start]


def holding_for(run: str, question: tuple[str, str]) -> list[Change]:
    """Have a held run wait for another question. Commit it together with the removal of the last."""
    return [expect_field(run_key(run), "status", "running"), ("hold_run", run, question)]


def releasing(run: str) -> list[Change]:
    """Start a held run. Commit it together with the removal of its question."""
    return [expect_field(run_key(run), "status", "running"), ("release_run", run)]


def pinning(run: str, *, again: bool) -> list[Change]:
    """For a task to commit: from now on, the run's tasks are left to this worker while it lives."""
    return [*([] if again else [expect_field(run_key(run), "pinned", None)]), ("pin_run",)]


async def pinned_to(store: Store, run: str) -> str | None:
    worker: str | None = await store.read("HGET", run_key(run), "pinned")
    return worker


def cancelling(run: str) -> list[Change]:
    return [expect_field(run_key(run), "status", "running"), ("cancel_run", run)]


def retrying(run: str, status: str) -> list[Change]:
    """Run again whatever failed, was skipped because of a failure, or was cancelled."""
    key = run_key(run)
    return [expect_field(key, "status", status), expect_field(key, "live", "0"), ("retry_run", run)]


def resuming(run: str, node: str) -> Change:
    """Queue a parked task. Commit it together with the removal of its question."""
    return ("resume_node", run, node)
