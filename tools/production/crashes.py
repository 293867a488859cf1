"""`kill -9` under load, of each process that a job depends on."""

import random
import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from servers import Server, until

from .site import Finding, Site
from .topics import Topics
from .workloads import Calls, Workload, pictures, steady

KILLS = 5
PER_SECOND = 5
CHECKPOINT_INTERVAL_S = 2
REPAIR = "records were written again"
PARALLEL = {"flink": {"parallelism.default": 2}}
ALARM = "RESULTS MAY BE LOST"


def progress(workloads: Sequence[Workload]) -> None:
    for workload in workloads:
        workload.progress()


def await_checkpoint(folder: Path) -> None:
    """Returns in the millisecond after the next checkpoint is written, which is mostly before it is committed."""
    latest = max(until("a checkpoint", lambda: list(folder.rglob("_metadata"))), key=lambda f: f.stat().st_mtime).parent
    number = int(latest.name.removeprefix("chk-"))
    coming = [latest.with_name(f"chk-{number + step}") / "_metadata" for step in (1, 2, 3)]
    until("the next checkpoint", lambda: any(file.exists() for file in coming), 0.0002)


def kill_again_and_again(
    site: Site, victim: Server, workloads: Sequence[Workload], checkpoints: Sequence[Path]
) -> Iterator[Finding]:
    """Kills are aimed at the workloads' checkpoints until one falls before its commit. The rest come at any time."""
    kills, chance, hits = site.scaled(KILLS), random.Random(0), 0
    with steady(workloads, PER_SECOND):
        progress(workloads)
        for kill in range(kills):
            if checkpoints and not hits:
                await_checkpoint(checkpoints[kill % len(checkpoints)])
            else:
                time.sleep(chance.uniform(0, CHECKPOINT_INTERVAL_S))
            victim.kill()
            left_open = [workload.topics.open_transactions() for workload in workloads if checkpoints]
            victim.start()
            progress(workloads)
            # Only a restore can commit a transaction that was open when its writer died.
            hits += any(map(Topics.has_committed, [workload.topics for workload in workloads], left_open))
    for workload in workloads:
        yield workload.verdict()
    if checkpoints:
        yield Finding(hits > 0, f"{hits} of {kills} kills fell between a checkpoint and its commit")
        yield Finding(not victim.said(ALARM), f"{victim.said(ALARM)} false alarms of lost results")


def kill_run(site: Site) -> Iterator[Finding]:
    for workload in [pictures(site, settings=PARALLEL), Calls(site, settings=PARALLEL)]:
        run = site.run(workload.file)
        yield from kill_again_and_again(site, run, [workload], [run.checkpoints])
        run.stop()


def kill_task_manager(site: Site) -> Iterator[Finding]:
    # By default, a JobManager takes 20 s or more to miss a TaskManager.
    cluster = site.cluster({"taskmanager.numberOfTaskSlots": 4, "heartbeat.interval": "1s"})
    workloads = [pictures(site, settings=PARALLEL), Calls(site, settings=PARALLEL)]
    folders = [cluster.checkpoints / Path(cluster.submit(workload.file)).name for workload in workloads]
    yield from kill_again_and_again(site, cluster.task_manager, workloads, folders)


def kill_broker(site: Site) -> Iterator[Finding]:
    workloads = [pictures(site, settings=PARALLEL), Calls(site, settings=PARALLEL)]
    runs = [site.run(workload.file) for workload in workloads]
    yield from kill_again_and_again(site, site.broker, workloads, [])
    alarms = sum(run.said(ALARM) for run in runs)
    yield Finding(not alarms, f"{site.scaled(KILLS)} kills, {alarms} false alarms of lost results")


def outage(site: Site) -> Iterator[Finding]:
    """Stays away for longer than transactions last: after a clean stop, after a kill before a commit, and paused."""
    timeout_s, broker_sweep_s = 8, 10
    settings = {**PARALLEL, "kafka.producer": {"transaction.timeout.ms": 1000 * timeout_s}}
    for workload in [pictures(site, settings=settings), Calls(site, settings=settings)]:
        run = site.run(workload.file)
        with steady([workload], PER_SECOND):
            workload.progress()
            run.stop()
            time.sleep(timeout_s + broker_sweep_s)
            run.start()
            workload.progress()
            for _ in range(KILLS):
                await_checkpoint(run.checkpoints)
                run.kill()
                await_abort(workload.topics)
                run.start()
                workload.progress()
                if run.said(REPAIR):
                    break
            yield Finding(run.said(REPAIR) > 0, f"{run.said(REPAIR)} aborted transactions were written again")
            for paused in (run, site.broker):
                paused.process.send_signal(signal.SIGSTOP)
                time.sleep(timeout_s + broker_sweep_s)
                paused.process.send_signal(signal.SIGCONT)
                workload.progress()
        yield workload.verdict()
        yield Finding(not run.said(ALARM), f"{run.said(ALARM)} alarms of lost results")
        run.stop()


def await_abort(topics: Topics) -> None:
    until("the broker to abort", lambda: not topics.open_transactions())
