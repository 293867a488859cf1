"""What a trial is given, and what it gives back."""

import json
import subprocess
from argparse import Namespace
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from servers import PATIENCE_S, Broker, Run

from .cluster import Cluster, Platform


class Finding(NamedTuple):
    holds: bool
    text: str


class Site:
    """One trial's folder, its broker, and a stack that ends all that the trial has started."""

    def __init__(self, options: Namespace, folder: Path, broker: Broker) -> None:
        self.options, self.folder, self.broker, self.stack = options, folder, broker, ExitStack()
        folder.mkdir()

    def scaled(self, count: int, least: int = 1) -> int:
        return max(least, round(count * float(self.options.scale)))

    def millrace(self, *arguments: object) -> str:
        command = [str(word) for word in [self.options.millrace, *arguments]]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=PATIENCE_S).stdout

    def report(self, *arguments: object) -> Any:
        return json.loads(self.millrace(*arguments, "--json"))

    def run(self, job_file: Path) -> Run:
        return Run(self.stack, [self.options.millrace], job_file)

    def platforms(self) -> list[Platform]:
        """Each Flink on each Java, in the order in which they were given."""
        return [Platform(flink, java, self.options.lib) for flink in self.options.flink for java in self.options.java]

    def cluster(self, options: Mapping[str, object]) -> Cluster:
        return Cluster(self.stack, self.platforms()[0], self.options.jars, self.folder / "flink", options)
