"""Clusters of real processes from Flink's distribution."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from servers import HOST, PATIENCE_S, Server, Stalled, free_port, rest, until

JAR = "millrace-jobs.jar"
# A busy machine must not pass for a broker that is down.
PATIENT = ["--set", f"kafka.properties.default.api.timeout.ms={1000 * PATIENCE_S}"]


def flattened(options: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in options.items():
        yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


class Platform(NamedTuple):
    """A distribution of Flink, the home of the Java that runs it, and more jars for its lib/ folder."""

    flink: Path
    java: Path
    lib: Sequence[Path]

    def versions(self) -> tuple[str, str]:
        flink = next(self.flink.glob("lib/flink-dist-*.jar")).stem.removeprefix("flink-dist-")
        return flink, re.findall(r'JAVA_VERSION="(\d+)', (self.java / "release").read_text())[0]

    def __str__(self) -> str:
        return "Flink {} on Java {}".format(*self.versions())


class Installation:
    """A copy of the distribution on loopback, with its own settings but for those given. None removes one."""

    def __init__(self, stack: ExitStack, platform: Platform, home: Path, options: Mapping[str, object]) -> None:
        self.stack, self.home = stack, home
        self.temporary, self.checkpoints = home / "tmp", home / "checkpoints"
        for part in ["bin", "conf"]:
            shutil.copytree(platform.flink / part, home / part)
        for part in ["lib", "log", "plugins", "tmp"]:
            (home / part).mkdir()
        for jar in [*platform.flink.glob("lib/*.jar"), *platform.lib]:
            (home / "lib" / jar.name).symlink_to(jar.resolve())

        port, file = free_port(), home / "conf/config.yaml"
        hosts = ["jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"]
        settings = {
            **dict(flattened(yaml.safe_load(file.read_text()))),
            **dict.fromkeys([*hosts, "rest.address", "rest.bind-address"], HOST),
            # A busy machine must not pass for a dead one.
            **dict.fromkeys(["pekko.ask.timeout", "client.timeout", "heartbeat.timeout"], f"{PATIENCE_S}s"),
            "rest.port": port,
            "jobmanager.rpc.port": free_port(),
            "web.upload.dir": str(home),
            "execution.checkpointing.dir": self.checkpoints.as_uri(),
            **options,
        }
        for role, folder in [("jobmanager", home), ("taskmanager", self.temporary)]:
            key = f"env.java.opts.{role}"
            settings[key] = f"{settings.get(key, '')} -Djava.io.tmpdir={folder} -Duser.home={folder}"
        file.write_text(yaml.safe_dump({key: value for key, value in settings.items() if value is not None}, width=1e9))
        self.web = f"http://{HOST}:{port}"
        self.env = {
            "FLINK_CONF_DIR": str(home / "conf"),
            "FLINK_PID_DIR": str(home),
            "JAVA_HOME": str(platform.java),
            "MALLOC_ARENA_MAX": "2",
            "MILLRACE_CACHE": str(home / "cache"),
        }

    def start(self, script: str, ready: str, *arguments: object) -> Server:
        command = [self.home / f"bin/{script}.sh", "start-foreground", *arguments]
        return Server(self.stack, command, self.home / f"{script}.log", ready, self.env)

    def start_zookeeper(self, port: int) -> None:
        settings = {"dataDir": self.home / "zookeeper", "clientPort": port, "clientPortAddress": HOST}
        file = self.home / "conf/zoo.cfg"
        file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        # zookeeper.sh would stay as the JVM's parent, and so would take the kill that is meant for it.
        command = [self.home / "bin/flink-console.sh", "zookeeper", "--zkConfigFile", file, "--peerId", 1]
        env = {**self.env, "JVM_ARGS": "-Dzookeeper.admin.enableServer=false -Dzookeeper.jmx.log4j.disable=true"}
        Server(self.stack, command, self.home / "zookeeper.log", "binding to port", env)

    def start_task_manager(self) -> Server:
        return self.start("taskmanager", "Successful registration at resource manager")


class Cluster(Installation):
    """A session cluster with one TaskManager, which runs the jar that the README names."""

    def __init__(
        self, stack: ExitStack, platform: Platform, jars: Path, home: Path, options: Mapping[str, object]
    ) -> None:
        super().__init__(stack, platform, home, options)
        self.jar = home / "flink-web-upload" / JAR
        self.jar.parent.mkdir()
        shutil.copy(jars / JAR, self.jar)
        self.job_manager = self.start("jobmanager", "Starting the slot manager")
        self.task_manager = self.start_task_manager()

    def submit(self, job_file: Path, savepoint: str | None = None) -> str:
        """Runs the jar as the web UI does, and gives the job's address."""
        request = {"programArgsList": [str(job_file), *PATIENT], "savepointPath": savepoint}
        return f"{self.web}/jobs/{rest(f'{self.web}/jars/{JAR}/run', 'POST', request)['jobid']}"

    def flink_run(self, job_file: Path, savepoint: str | None = None) -> str:
        """The same through Flink's command line."""
        restore = ["-s", savepoint] if savepoint else []
        command = [self.home / "bin/flink", "run", "-d", *restore, self.jar, job_file, *PATIENT]
        env = self.job_manager.env
        client = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env, check=False)
        if client.returncode:
            raise Stalled(f"flink run ended with {client.returncode}: {client.stderr[:2000]}")
        return f"{self.web}/jobs/{re.findall('JobID ([0-9a-f]+)', client.stdout)[0]}"

    def stop(self, job: str) -> str:
        """Gives the savepoint."""
        request = rest(f"{job}/stop", "POST", {"targetDirectory": (self.home / "savepoints").as_uri()})["request-id"]
        outcome = until("a savepoint", lambda: rest(f"{job}/savepoints/{request}").get("operation"), 1)
        if "location" not in outcome:
            raise Stalled(f"the savepoint failed: {outcome['failure-cause']['stack-trace'][:2000]}")
        return str(outcome["location"])

    def cancel(self, job: str) -> None:
        rest(job, "PATCH")
        until("the job to be cancelled", lambda: rest(f"{job}/status")["status"] == "CANCELED", 0.5)
