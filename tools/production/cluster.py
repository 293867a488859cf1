"""A session cluster from Flink's distribution."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

from servers import HOST, Server, free_port, rest, until

SLIM_JAR = "millrace-jobs-slim.jar"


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
