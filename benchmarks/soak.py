"""Mixed traffic for 20 minutes, with short retention. Memory, descriptors and Redis's size must level off."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.subject import chain_tasks, fan_tasks
from tests.procedures.conftest import Runner
from tests.procedures.tester import Tester
from tests.support.model_server import ModelServer, Say
from tests.support.site import Site, task

_ROOT = Path(__file__).parents[1]
_KEPT_DAYS = str(60 / 86400)
_SETTINGS = {
    "INTENTD_RETENTION_DAYS": _KEPT_DAYS,
    "INTENTD_HISTORY_DAYS": _KEPT_DAYS,
    "INTENTD_HISTORY_MESSAGES": "20",
    "INTENTD_AUDIT_ENTRIES": "500",
    "INTENTD_RULES": '[{"intent": "bench.add", "decision": "allow"}]',
}
_PLAN = {"goal": "Show", "sources": [{"name": "rows", "read": "files.read_table", "settings": {"path": "rows.csv"}}]}
_ROUND_SECONDS = 2
_MOST_GROWTH = 1.05


def scripted(call):
    if "procedure" in call.system[:80]:
        return Tester()(call)
    wanted = {"rows.csv": _PLAN, "refuse": Say(status=400)}
    fields = {"positive, negative": {"sentiment": "mixed"}, "two sentences": {"reply": "Sorry."}}
    found = [each for word, each in wanted.items() if word in call.last]
    return next(iter(found + [each for words, each in fields.items() if words in call.system]), "Hello.")


def traffic(site, number):
    """Each kind of work, and whether it ended as it should. Texts and conversations are new, and users come back."""
    user = f"user-{number % 10}"
    chat, owner = site.chat(user), site.chat()

    def ran(answer):
        return [site.finish(run)["status"] for run in answer["runs"]] == ["succeeded"]

    yield "model turn", chat.say(f"hello {number}") == "Hello."
    yield "failed turn", "no answer" in chat.say(f"refuse {number}")
    yield "timer", chat.say("set a timer for 1 second").startswith("✓")
    for text in (f"add item{number} to my shopping list", f"remove item{number} from my shopping list"):
        yield "list", chat.say(text).startswith("✓")
    yield "graph", site.run(*(chain_tasks(10) if number % 2 else fan_tasks(10)))["status"] == "succeeded"
    yield "failed run", site.run(task("read", "files.read_table", path=f"{number}.csv"))["status"] == "failed"
    writing = site.start(task("write", "probe.write", label="soak"), conversation=owner.id)
    owner.say("yes")
    yield "approval", site.finish(writing)["status"] == "succeeded"
    yield "plan", ran(chat.post(f"/planning show rows.csv, take {number % 50}"))  # a plan is kept for 30 days
    yield "agent", ran(owner.post(f"/review-reply It leaks, {number}."))
    checking = {"name": "Check", "tools": "list.*", "steps": [{"expect": f'The list trip has not "x{number}"'}]}
    yield "procedure", Runner(site, user).run(checking)["status"] == "succeeded"
    with site.http.stream("GET", f"/api/conversations/{chat.id}/events") as stream:
        yield "event stream", stream.status_code == 200
    yield "scrape", site.http.get("/api/metrics").status_code == 200


def sample(processes, redis):
    memory = redis.info("memory")
    return {
        **{f"{name}, MB": each.memory_info().rss / 1e6 for name, each in processes.items()},
        **{f"{name}, descriptors": each.num_fds() for name, each in processes.items()},
        "Redis, MB": (memory["used_memory"] - memory["mem_clients_normal"] - memory["mem_aof_buffer"]) / 1e6,
        "Redis, keys": redis.dbsize(),
    }


def soak(site, seconds):
    (site.home.roles / "steps.py").write_text((_ROOT / "benchmarks/steps.py").read_text())
    site.up("--no-worker")
    processes = {"Daemon": psutil.Process(site.daemon.pid), "Worker": psutil.Process(site.worker().pid)}
    site.home.files.mkdir(exist_ok=True)
    (site.home.files / "rows.csv").write_text("name\nAnn\n")
    site.cli("agents", "import", _ROOT / "examples/agents/review-reply.yaml", "--publish").check_returncode()
    redis, began, samples, done = site.redis(), time.monotonic(), [], Counter()
    while (elapsed := time.monotonic() - began) < seconds:
        time.sleep(max(len(samples) * _ROUND_SECONDS - elapsed, 0))
        done.update(traffic(site, len(samples)))
        samples.append(sample(processes, redis))
    return samples, done, Counter(":".join(key.split(":")[:2]) for key in redis.scan_iter())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    with ModelServer(strict=False) as model, tempfile.TemporaryDirectory() as home:
        model.script = scripted
        with Site(home, model.as_openai | _SETTINGS, guarded=True) as site:
            samples, done, keys = soak(site, parser.parse_args().minutes * 60)
    wrong = {kind: number for (kind, is_right), number in done.items() if not is_right}
    print(f"{done.total():,} operations; wrong: {wrong or 'none'}. Most keys: {json.dumps(dict(keys.most_common(8)))}")
    print("\n| | Second quarter | Last quarter | |\n|---|---|---|---|")
    quarter, growing = len(samples) // 4, []
    for name in samples[0]:
        early, late = (statistics.median(each[name] for each in samples[at:][:quarter]) for at in (quarter, -quarter))
        growing += [name] * (late > early * _MOST_GROWTH)
        print(f"| {name} | {early:,.1f} | {late:,.1f} | {'GROWS' if name in growing else 'flat'} |")
    sys.exit(bool(wrong or growing))


if __name__ == "__main__":
    main()
