"""The processes of a trial: any server, the broker, and a session cluster from Flink's distribution."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import psutil
import yaml

HOST = "127.0.0.1"
PATIENCE_S = 180
SLIM_JAR = "millrace-jobs-slim.jar"
T = TypeVar("T")


class Stalled(Exception):
    """A trial cannot go on."""


def until(what: str, probe: Callable[[], T | None], period_s: float = 0.1) -> T:
    """The probe's first true answer."""
    deadline = time.monotonic() + PATIENCE_S
    while not (answer := probe()):
        if time.monotonic() > deadline:
            raise Stalled(f"waited {PATIENCE_S} s for {what}")
        time.sleep(period_s)
    return answer


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


def rest(url: str, method: str = "GET", body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": "application/json"}, method=method)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=PATIENCE_S) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as error:
        raise Stalled(f"{url} answered {error.read().decode()[:2000]}") from error


class Server:
    """A command that can be killed and started again. All that it prints goes to one log."""

    def __init__(
        self, stack: ExitStack, command: Sequence[object], log: Path, ready: str, env: Mapping[str, str] | None = None
    ) -> None:
        self.command, self.log, self.ready = [str(word) for word in command], log, ready
        self.env = {**os.environ, **(env or {})}
        stack.callback(self.kill)
        self.start()

    def start(self) -> None:
        """Returns once the log matches `ready`, and keeps the match as `greeting`."""
        with self.log.open("ab") as log:
            earlier = log.tell()
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=self.env)

        def greeting() -> re.Match[str] | None:
            said = self.log.read_bytes()[earlier:].decode(errors="replace")
            if self.process.poll() is not None:
                raise Stalled(f"{self.command[0]} ended: {said[-2000:]}")
            return re.search(self.ready, said)

        self.greeting = until(f"'{self.ready}' in {self.log.name}", greeting)[0]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> None:
        self.process.terminate()
        until(f"the end of {self.log.stem}", lambda: self.process.poll() is not None)

    def said(self, words: str) -> int:
        return self.log.read_text().count(words)

    def resident_mib(self) -> int:
        return int(psutil.Process(self.process.pid).memory_info().rss >> 20)

    def jcmd(self, command: str) -> str:
        return subprocess.check_output(["jcmd", str(self.process.pid), command], text=True, timeout=PATIENCE_S)


class Broker(Server):
    def __init__(self, stack: ExitStack, millrace: Path, folder: Path) -> None:
        command = [millrace, "kafka", "--port", free_port(), "--data", folder / "broker"]
        super().__init__(stack, command, folder / "broker.log", r"(?<=ready on )\S+:\d+")


def flattened(options: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in options.items():
        yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


class Cluster:
    """A JobManager and one TaskManager, with the distribution's own settings but for those given. None removes one."""

    def __init__(self, stack: ExitStack, flink: Path, jars: Path, home: Path, options: Mapping[str, object]) -> None:
        self.temporary, self.checkpoints = home / "tmp", home / "checkpoints"
        for part in ["bin", "conf"]:
            shutil.copytree(flink / part, home / part)
        for part in ["lib", "log", "plugins", "tmp", "flink-web-upload"]:
            (home / part).mkdir()
        for name, jar in {jar.name: jar for jar in [*flink.glob("lib/*.jar"), *jars.glob("flink-lib/*.jar")]}.items():
            (home / "lib" / name).symlink_to(jar.resolve())
        shutil.copy(jars / SLIM_JAR, home / "flink-web-upload")

        port, file = free_port(), home / "conf/config.yaml"
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"]
        settings = {
            **dict(flattened(yaml.safe_load(file.read_text()))),
            **dict.fromkeys([*hosts, "rest.address", "rest.bind-address"], HOST),
            "rest.port": port,
            "jobmanager.rpc.port": free_port(),
            "web.upload.dir": str(home),
            "execution.checkpointing.dir": self.checkpoints.as_uri(),
            **options,
        }
        for role, folder in [("jobmanager", home), ("taskmanager", self.temporary)]:
            key = f"env.java.opts.{role}"
            settings[key] = f"{settings.get(key, '')} -Djava.io.tmpdir={folder}"
        file.write_text(yaml.safe_dump({key: value for key, value in settings.items() if value is not None}, width=1e9))

        def server(role: str, ready: str) -> Server:
            env = {"FLINK_CONF_DIR": str(home / "conf"), "FLINK_PID_DIR": str(home), "MALLOC_ARENA_MAX": "2"}
            return Server(stack, [home / f"bin/{role}.sh", "start-foreground"], home / f"{role}.log", ready, env)

        self.web = f"http://{HOST}:{port}"
        self.job_manager = server("jobmanager", "Starting the slot manager")
        self.task_manager = server("taskmanager", "Successful registration at resource manager")

    def submit(self, job_file: Path) -> str:
        """Runs the slim jar, as the web UI does, and gives the job's address."""
        job = rest(f"{self.web}/jars/{SLIM_JAR}/run", "POST", {"programArgsList": [str(job_file)]})["jobid"]
        return f"{self.web}/jobs/{job}"

    def cancel(self, job: str) -> None:
        rest(job, "PATCH")
        until("the job to be cancelled", lambda: rest(f"{job}/status")["status"] == "CANCELED")
