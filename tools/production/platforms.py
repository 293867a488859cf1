"""The job jar on each Flink and Java, and in application mode with high availability."""

import json
import shutil
import signal
import sys
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from servers import HOST, Server, free_port, rest, until

from .cameras import Clips
from .cluster import JAR, PATIENT, Cluster, Installation, Platform
from .site import Finding, Site
from .topics import PARTITIONS
from .workloads import Calls, Records, Workload, npy, pictures, save_model


def advance(workloads: list[Workload]) -> None:
    """Gives each job one more record for each partition, and waits for a committed result."""
    for workload in workloads:
        workload.send(PARTITIONS)
    for workload in workloads:
        workload.await_answers()


def versions(site: Site) -> Iterator[Finding]:
    """Three jobs move from each platform to the next by their savepoints, and lose their TaskManager on each."""
    workloads: list[Workload] = [pictures(site), Clips(site, "cameras"), Calls(site)]
    savepoints: list[str | None] = [None] * len(workloads)
    origin = "started"
    for number, platform in enumerate(site.platforms()):
        with ExitStack() as stack:
            options = {"taskmanager.numberOfTaskSlots": len(workloads), "heartbeat.interval": "1s"}
            cluster = Cluster(stack, platform, site.options.jars, site.folder / f"flink-{number}", options)
            ways = [cluster.flink_run, cluster.submit, cluster.submit]
            jobs = [way(one.file, state) for way, one, state in zip(ways, workloads, savepoints, strict=True)]
            advance(workloads)
            for workload in workloads:
                workload.send(PARTITIONS)
            cluster.task_manager.kill()
            cluster.task_manager.start()
            advance(workloads)
            restored = sum(rest(f"{job}/checkpoints")["latest"]["restored"]["id"] > 0 for job in jobs)
            yield Finding(restored == len(jobs), f"{platform}: {origin}; {restored} jobs went on after a kill")
            if platform == site.platforms()[-1]:
                yield from (workload.verdict() for workload in workloads)
            else:
                savepoints, origin = [cluster.stop(job) for job in jobs], f"restored from {platform}"


def failover(site: Site) -> Iterator[Finding]:
    for platform in {platform.flink: platform for platform in site.platforms()}.values():
        with ExitStack() as stack:
            yield from fail_over(site, stack, platform)


def fail_over(site: Site, stack: ExitStack, platform: Platform) -> Iterator[Finding]:
    """As on a managed platform: a job file in the jar, and no options set by the job. The JobManager is killed,
    and its successor has no cache, no model to download and no broker that answers."""
    name = platform.versions()[0]
    served, port, keeper_port = site.folder / f"served-{name}", free_port(), free_port()
    served.mkdir()
    save_model(served / "negate.onnx", "negate (float[1] x) => (float[1] y) { y = Neg (x) }")
    serve = [sys.executable, "-u", "-m", "http.server", "--bind", HOST, "--directory", served, port]
    models = Server(stack, serve, served.with_name(f"{served.name}.log"), "Serving")
    job = {"task": "tensor", "model": f"http://{HOST}:{port}/negate.onnx"}
    workload = Records(site, name, job, [npy(np.ones(1, np.float32))])

    home = site.folder / f"flink-{name}"
    options = {
        "high-availability.type": "zookeeper",
        "high-availability.zookeeper.quorum": f"{HOST}:{keeper_port}",
        "high-availability.zookeeper.client.session-timeout": "30s",
        "high-availability.storageDir": (home / "ha").as_uri(),
        "execution.program-config.enabled": False,
        # Flink respells the interval, and would take any other spelling for a change by the program.
        "execution.checkpointing.interval": "2 s",
    }
    flink = Installation(stack, platform, home, options)
    flink.start_zookeeper(keeper_port)
    with_job_file(site.options.jars / JAR, workload.file, home / "usrlib" / JAR)
    running = "switched from state CREATED to RUNNING"
    job_manager = flink.start("standalone-job", running, "--job-classname", "io.millrace.jobs.JobMain", *PATIENT)
    flink.start_task_manager()
    advance([workload])
    yield Finding(job_manager.said("pipeline.object-reuse") > 0, f"{platform}: the job names the defaults it left out")

    job_manager.kill()
    models.kill()
    shutil.rmtree(home / "cache")
    site.broker.process.send_signal(signal.SIGSTOP)
    try:
        job_manager.start()
        until("the job to be recovered", lambda: job_manager.said("recovered successfully"), 1)
    finally:
        site.broker.process.send_signal(signal.SIGCONT)
    advance([workload])
    jobs = rest(f"{flink.web}/jobs/overview")["jobs"]
    seen = [(job["name"], job["state"]) for job in jobs]
    yield Finding(seen == [(json.loads(workload.file.read_text())["name"], "RUNNING")], f"after the failover: {seen}")
    yield workload.verdict()


def with_job_file(jar: Path, job_file: Path, copy: Path) -> None:
    copy.parent.mkdir()
    shutil.copy(jar, copy)
    with zipfile.ZipFile(copy, "a") as archive:
        archive.write(job_file, "job.yaml")
