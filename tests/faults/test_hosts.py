"""One Redis shared over a network: passwords, TLS, Sentinel, and a host that is cut off."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
import redis

from tests.support.servers import RedisServer, free_port, server_binary
from tests.support.site import eventually, statuses, task


def test_a_wrong_password_is_named_and_never_shown(new_site, tmp_path):
    with RedisServer(tmp_path) as server:
        server.call("CONFIG", "SET", "requirepass", "p@ss")
        site = new_site({"INTENTD_REDIS_URL": server.url.replace("//", "//:p%40ss@") + "/3"}).up()
        assert site.chat().say("timers") == "You have no timers."
        assert "p%40ss" not in site.cli("status").stdout + site.daemon.output.read_text()
        wrong = site.cli("worker", env={"INTENTD_REDIS_URL": server.url.replace("//", "//:hunter2@")})
        assert wrong.returncode == 1 and "password" in wrong.stderr and "hunter2" not in wrong.stderr


@pytest.mark.slow
def test_tls_is_used_and_the_certificate_is_checked(new_site, tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "cert.pem", free_port()
    subject = ["-subj", "/CN=intentd-test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate, *subject],
        check=True,
        capture_output=True,
    )
    tls = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with RedisServer(tmp_path, *tls):
        site = new_site({"INTENTD_REDIS_URL": f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}"}).up()
        assert site.run(task("a", "probe.write"))["status"] == "succeeded"
        for url in (f"rediss://127.0.0.1:{port}", f"rediss://localhost:{port}?ssl_ca_certs={certificate}"):
            assert "certificate" in site.cli("worker", env={"INTENTD_REDIS_URL": url}).stderr.lower()


@pytest.mark.slow
def test_work_follows_a_sentinel_failover(new_site, tmp_path):
    with ExitStack() as stack:
        first = stack.enter_context(RedisServer(tmp_path / "first", "--repl-diskless-sync-delay", 0))
        stack.enter_context(RedisServer(tmp_path / "second", "--replicaof", first.host, first.port))
        eventually(lambda: first.call("INFO", "replication").get("slave0", {}).get("state") == "online")
        port, config = free_port(), tmp_path / "sentinel.conf"
        watch = f"sentinel monitor main 127.0.0.1 {first.port} 1\nsentinel down-after-milliseconds main 1000"
        config.write_text(f"bind 127.0.0.1\nport {port}\n{watch}\n")
        sentinel = stack.enter_context(
            subprocess.Popen([server_binary(), config, "--sentinel"], stdout=subprocess.DEVNULL)
        )
        stack.callback(sentinel.kill)
        eventually(lambda: "known-replica" in config.read_text())

        site = new_site({"INTENTD_REDIS_URL": f"redis+sentinel://127.0.0.1:{free_port()},127.0.0.1:{port}/main"}).up()
        run = site.start(task("a", "probe.write", label="a", until="go"), task("b", "probe.write", value="{{a}}"))
        eventually(lambda: site.marks("a"))
        written = first.call("INFO", "replication")["master_repl_offset"]
        eventually(lambda: first.call("INFO", "replication")["slave0"]["offset"] >= written)
        first.kill()
        (site.home.path / "go").touch()
        eventually(lambda: site.view(run).get("status") == "succeeded", 60)
        assert len(site.marks("a")) == 1
        assert redis.Redis(port=port).sentinel_get_master_addr_by_name("main")[1] != first.port


@pytest.mark.slow
def test_a_host_that_is_cut_off_is_replaced_and_cannot_commit_when_it_returns():
    """Runs the scenario below in a network of its own, so that it leaves the machine's network alone."""
    inner = ["-q", "-m", "slow", "-p", "no:cacheprovider", f"{__file__}::TestInsideANetworkOfItsOwn"]
    done = subprocess.run(
        ["unshare", "--net", sys.executable, "-m", "pytest", *inner],
        env=os.environ | {"OWN_NETWORK": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout


class TestInsideANetworkOfItsOwn:
    __test__ = "OWN_NETWORK" in os.environ

    @pytest.fixture
    def host(self):
        """Makes a further host on a bridge, and returns the words that run a command there."""
        for command in (
            "link set lo up",
            "link add hub type bridge",
            "addr add 10.77.0.1/24 dev hub",
            "link set hub up",
        ):
            ip(command)
        holders = []

        def make(number):
            holders.append(holder := subprocess.Popen(["unshare", "--net", "sleep", "600"]))
            eventually(lambda: os.readlink(f"/proc/{holder.pid}/ns/net") != os.readlink("/proc/self/ns/net"))  # noqa: PTH115
            there = ["nsenter", "--net", "--target", str(holder.pid)]
            ip(f"link add wire{number} type veth peer name eth netns {holder.pid}")
            ip(f"link set wire{number} master hub up")
            for command in ("link set lo up", f"addr add 10.77.0.{number}/24 dev eth", "link set eth up"):
                ip(command, there)
            return there

        yield make
        for holder in holders:
            holder.kill()
            holder.wait()

    @pytest.mark.slow
    def test_cut_off(self, new_site, tmp_path, host):
        with RedisServer(tmp_path, "--protected-mode", "no", host="10.77.0.1") as server:
            server.call("CONFIG", "SET", "requirepass", "secret")
            here = new_site({"INTENTD_REDIS_URL": server.url.replace("//", "//:secret@")}).up("--no-worker")
            shared = {name: here.env[name] for name in ("INTENTD_REDIS_URL", "PROBE_FILE")}
            # This host's clock is an hour ahead; time comes from Redis, so that must not matter.
            ahead = ["faketime", "--exclude-monotonic", "-m", "-f", "+1h"]
            second = new_site(shared)
            second.up("--quiet", prefix=[*host(2), "env", *fake_clock(ahead, tmp_path)])
            chat = here.chat()
            eventually(lambda: here.http.get("/api/status").json()["workers"])
            chat.say("set a timer for 10 minutes")
            run = here.start(
                task("read", "probe.read", label="read", until="go", value=1),
                task("write", "probe.write", label="write", until="go"),
                task("next", "probe.write", label="next", value="{{read}}"),
                task("gpu", "probe.read", {"queue": "gpu"}, label="gpu"),
                conversation=chat.id,
            )
            eventually(lambda: here.marks("read") and here.marks("write"))
            third = new_site(shared).worker("--queue", "gpu", prefix=host(3))

            ip("link set wire2 down")
            (here.home.path / "go").touch()
            chat.hears("Retry it or skip it?")
            here.until_task(run, "next", "succeeded")
            ip("link set wire2 up")
            eventually(lambda: second.home.log.read_text().count("taken over") == 2, 60)

            assert statuses(here.view(run))["write"] == "uncertain"
            third.send_signal(signal.SIGKILL)
            chat.say("skip")
            assert here.finish(run)["status"] == "succeeded"
            assert [len(here.marks(label)) for label in ("write", "next")] == [1, 1]
            assert here.marks("gpu")[0]["pid"] == third.pid
            assert here.marks("read")[0]["at"] > time.time() + 3000
            assert (len(chat.heard("Finished")), chat.heard("⏰")) == (1, [])


def ip(command, there=()):
    subprocess.run([*there, "ip", *command.split()], check=True)


def fake_clock(faketime, folder):
    """The variables that faketime would set. Run through faketime itself, the daemon would be a child of it."""
    variables = subprocess.check_output([*faketime, "env"], text=True).splitlines()
    # Debian's libfaketime 0.9.10 makes the system call behind time.sleep fail.
    (folder / "sitecustomize.py").write_text("import select, time\ntime.sleep = lambda s: select.select([], [], [], s)")
    own = [line for line in variables if line.startswith(("LD_PRELOAD=", "FAKETIME=", "FAKETIME_DONT"))]
    return [*own, f"PYTHONPATH={folder}"]
