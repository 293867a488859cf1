"""The processes that trials and benchmarks start, all on loopback."""

import json
import os
import re
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

import psutil

HOST = "127.0.0.1"
PATIENCE_S = int(os.environ.get("MILLRACE_PATIENCE_S", "180"))
T = TypeVar("T")


class Stalled(Exception):
    """A process ended, or did not answer."""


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
    def __init__(self, stack: ExitStack, millrace: Sequence[object], folder: Path) -> None:
        command = [*millrace, "kafka", "--port", free_port(), "--data", folder / "broker"]
        super().__init__(stack, command, folder / "broker.log", r"(?<=ready on )\S+:\d+")


class Run(Server):
    """`millrace run` on a job file."""

    def __init__(self, stack: ExitStack, millrace: Sequence[object], job_file: Path, *options: str) -> None:
        self.checkpoints = job_file.parent / ".millrace" / job_file.stem / "checkpoints"
        command = [*millrace, "run", job_file, *options]
        super().__init__(stack, command, job_file.with_suffix(".log"), r"(?<=UI is at )\S+:\d+")

    def job(self) -> str:
        """The job's address in Flink's REST API."""
        return f"{self.greeting}/jobs/{rest(self.greeting + '/jobs')['jobs'][0]['id']}"
