"""Two daemons and two workers on one Redis, and the faults that befall them."""

import os
import shutil
import signal
import time
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from threading import Timer

import redis

import workers
from tests.support.servers import FlakyProxy, RedisServer, free_port
from tests.support.site import Site, far_from_midnight

TOKEN = "chaos"
FROZEN_SECONDS = 5.5
# Writes ask, as by default. A call of the role `spend` costs a dollar, and no other costs anything.
SETTINGS = """
rules = [{{intent = "step.repeatable", decision = "allow"}}]
roles.spend = {{model = "paid", max_tokens = 5}}
prices.paid = {{input = 0, output = 200_000}}
budgets.turn.dollars = inf
budgets.user.dollars = inf
budgets.day.dollars = {dollars}
"""
FENCE = {
    "commit.lua": (
        "if request.job and not (job and job.token == request.token) then return { 'fenced' } end",
        "if request.job and not job then job, request.finish, request.requeue, request.follow = { owner = 'gone' } end",
    ),
    "renew.lua": ("lost[#lost + 1] = id", ""),
}


class Member:
    """One place in the cluster, filled by one process after another."""

    def __init__(self, site, arguments):
        self.site, self.arguments, self._lives = site, arguments, count()
        self.frozen = False
        self.start()

    def start(self):
        # The model server sees this name as the API key, and so knows who is calling.
        self.name = f"{self.site.home.path.name}.{next(self._lives)}"
        self.process = self.site.spawn(*self.arguments, env={"INTENTD_MODEL_API_KEY": self.name})

    def is_working(self):
        ready = "daemon ready" if self.arguments[0] == "up" else "worker ready"
        with self.process.output.open() as output:
            return not self.frozen and ready in output.read(10_000)

    def end(self, number):
        self.process.send_signal(number)
        self.process.wait()
        self.start()


class Cluster:
    def __init__(self, folder, model, paid_calls, fenced=True):
        self._folder, self._model, self._paid_calls, self._fenced = folder, model, paid_calls, fenced
        self.freezes = []
        """Who was frozen, from when and until when."""
        self.marks_file = folder / "marks.jsonl"
        self._pending = []

    def __enter__(self):
        with ExitStack() as stack:
            self.redis = stack.enter_context(RedisServer(self._folder / "redis"))
            self.proxy = stack.enter_context(FlakyProxy(self.redis.port))
            env = self._model.as_openai | {"INTENTD_REDIS_URL": self.proxy.url, "INTENTD_API_TOKEN": TOKEN}
            env |= {"PROBE_FILE": str(self.marks_file)} | ({} if self._fenced else self._without_fence())
            env |= far_from_midnight()
            self.urls, members = [], []
            for name, *arguments in (("d1", "up"), ("d2", "up", "--no-worker"), ("w1", "worker"), ("w2", "worker")):
                port = free_port()
                site = stack.enter_context(
                    Site(self._folder / name, env | {"INTENTD_PORT": str(port)}, probes=False, guarded=True)
                )
                site.home.settings.write_text(SETTINGS.format(dollars=self._paid_calls))
                shutil.copy(Path(__file__).with_name("witness_roles.py"), site.home.roles)
                members.append(Member(site, arguments))
                self.urls += [f"http://127.0.0.1:{port}"] * (arguments[0] == "up")
            self.members, self.daemons, self.workers = members, members[:2], members[2:]
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self.calm_down()
        self._stack.close()

    def calm_down(self):
        for timer in self._pending:
            timer.join()

    def _without_fence(self):
        copy = self._folder / "mutant" / "workers"
        shutil.copytree(Path(workers.__file__).parent, copy)
        for name, (check, instead) in FENCE.items():
            source = (copy / "lua" / name).read_text()
            assert check in source, f"the fence in {name} has changed"
            (copy / "lua" / name).write_text(source.replace(check, instead))
        return {"PYTHONPATH": str(copy.parent)}

    def _one_of(self, members, rng):
        """Prefers to wait for a process that is at work: a fault in one that is still starting shows nothing."""
        member = rng.choice(members)
        for _ in range(300):
            if member.is_working():
                break
            time.sleep(0.1)
        return member

    def _next_to_call_the_model(self):
        """A worker that is frozen with nothing in its hands shows nothing either."""
        marks = self._model.script.marks
        before = len(marks)
        for _ in range(100):
            time.sleep(0.005)
            calling = {mark["process"] for mark in marks[before:] if mark["label"].endswith(".reply")}
            if found := [each for each in self.workers if each.name in calling and not each.frozen]:
                return found[0]
        return None

    def kill_worker(self, rng):
        self._one_of(self.workers, rng).end(signal.SIGKILL)

    def kill_daemon(self, rng):
        self._one_of(self.daemons, rng).end(signal.SIGKILL)

    def terminate(self, rng):
        self._one_of(self.members, rng).end(signal.SIGTERM)

    def freeze_worker(self, rng):
        member = self._one_of(self.workers, rng)
        member, began = self._next_to_call_the_model() or member, time.time()

        def thaw():
            self.freezes.append((member.name, began, time.time()))
            os.kill(member.process.pid, signal.SIGCONT)
            member.frozen = False

        member.frozen = True
        os.kill(member.process.pid, signal.SIGSTOP)
        self._pending.append(Timer(FROZEN_SECONDS, thaw))
        self._pending[-1].start()

    def kill_redis(self, rng):
        self.redis.kill()
        time.sleep(rng.uniform(0, 1))
        self.redis.start()

    def drop_connections(self, rng):
        self.proxy.drop_connections()

    def lose_reply(self, rng):
        self.proxy.lose_reply_to(rng.choice([b'"finish":true', b'"room"', b'"enqueue"', b"begun"]))

    def flush_scripts(self, rng):
        self.redis.call("FUNCTION", "FLUSH")

    def fill_memory(self, rng):
        self.redis.call("CONFIG", "SET", "maxmemory", 1)
        time.sleep(rng.uniform(0.2, 1))
        with suppress(redis.ConnectionError):
            self.redis.call("CONFIG", "SET", "maxmemory", 0)


FAULTS = [
    *[Cluster.kill_worker] * 2,
    Cluster.kill_daemon,
    Cluster.terminate,
    Cluster.freeze_worker,
    Cluster.kill_redis,
    Cluster.drop_connections,
    *[Cluster.lose_reply] * 2,
    Cluster.flush_scripts,
    Cluster.fill_memory,
]
