"""Runs the long trials of docs/performance.md on the built launcher and jars, and exits 1 if one falls short.

Usage: python tools/trials.py [--flink DIR]... [--java DIR]... [--scale FRACTION] [--model MODEL] [TRIAL...]

Build first, with `mvn package -DskipTests`. By default all trials run. Every process is on loopback, and ends with its
trial. Needs Linux, a JDK's jcmd, and confluent-kafka, psutil and PyYAML beside tools/requirements.txt. The trials on a
cluster need Flink's distribution, which is only read, and those on cameras the ffmpeg program. `versions` and
`failover` take every --flink, and the others the first. `watch` also needs Chromium and tools/browser-requirements.txt.
"""

import argparse
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import quiet  # noqa: F401

from production import cameras, crashes, load, memory, pauses, platforms, rtsp, watching
from production.site import Finding, Site
from servers import Broker, Stalled

ROOT = Path(__file__).resolve().parent.parent
TRIALS: dict[str, Callable[[Site], Iterator[Finding]]] = {
    "memory": memory.level,
    "kill-run": crashes.kill_run,
    "kill-taskmanager": crashes.kill_task_manager,
    "kill-broker": crashes.kill_broker,
    "outage": crashes.outage,
    "pause": pauses.live_calls,
    "kill-cameras": cameras.kill_and_rescale,
    "backlog-cameras": cameras.backlog,
    "submissions": memory.submissions,
    "versions": platforms.versions,
    "failover": platforms.failover,
    "updates": load.updates,
    "backlog": load.backlog,
    "soak": memory.soak,
    "sizing": memory.sizing,
    "scaling": load.scaling,
    "rtsp": rtsp.live_cameras,
    "watch": watching.sixteen_cameras,
}
ON_A_CLUSTER = {"kill-taskmanager", "submissions", "versions", "failover", "sizing"}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", metavar="TRIAL", nargs="*", default=list(TRIALS), help=", ".join(TRIALS))
    parser.add_argument("--millrace", type=Path, default=ROOT / "millrace", help="the launcher")
    parser.add_argument("--jars", type=Path, default=ROOT / "jobs/target", help="has millrace-jobs.jar")
    parser.add_argument("--flink", type=Path, action="append", help="oldest first; default: $FLINK_HOME")
    parser.add_argument("--java", type=Path, action="append", help="a JDK's home, for the clusters")
    parser.add_argument("--lib", type=Path, action="append", default=[], help="a jar for the clusters' lib/")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the kills, records, submissions and updates")
    parser.add_argument("--model", default="builtin:shapes", help="any model for sizing, else a detector")
    parser.add_argument("--keep", type=Path, help="a new folder that keeps the logs")
    options = parser.parse_intermixed_args()
    options.flink = options.flink or [Path(home) for home in [os.environ.get("FLINK_HOME")] if home]
    options.java = options.java or [Path(shutil.which("java") or "java").resolve().parent.parent]
    for name in options.trials:
        if name not in TRIALS:
            parser.error(f"there is no trial '{name}'")
        if name in ON_A_CLUSTER and not options.flink:
            parser.error(f"{name} needs --flink")
    if Path(options.model).exists():
        options.model = str(Path(options.model).resolve())
    return options


def run(name: str, site: Site) -> bool:
    print(name, flush=True)
    start, held = time.monotonic(), True
    try:
        with site.stack:
            for finding in TRIALS[name](site):
                print(f"  {'ok  ' if finding.holds else 'FAIL'} {finding.text}", flush=True)
                held &= finding.holds
    except Stalled as stall:
        print(f"  FAIL {stall}")
        held = False
    print(f"       in {time.monotonic() - start:.0f} s", flush=True)
    return held


def main() -> None:
    options = parse()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(options.keep or stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        os.environ["MILLRACE_CACHE"] = str(folder / "cache")
        # A killed process cannot delete its temporary files.
        (folder / "tmp").mkdir(parents=True)
        os.environ["JAVA_OPTS"] = f"{os.environ.get('JAVA_OPTS', '')} -Djava.io.tmpdir={folder / 'tmp'}"
        broker = Broker(stack, [options.millrace], folder)
        held = [run(name, Site(options, folder / name, broker)) for name in options.trials]
    sys.exit(0 if all(held) else 1)


if __name__ == "__main__":
    main()
