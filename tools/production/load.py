"""A job that has more to do than usual: new models, a backlog, more slots."""

import shutil
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from servers import rest, until

from .site import Finding, Site
from .topics import PARTITIONS
from .workloads import Calls, Records, npy, pictures, save_model, steady

SIDE = 4096
MODEL_MIB = 4 * SIDE * SIDE >> 20
SLOW_MS = 500


def large_engine(site: Site, seed: int) -> Path:
    text = f"product (float[1, {SIDE}] x) => (float[1, {SIDE}] y) {{ y = MatMul (x, w) }}"
    model = save_model(site.folder / "large.onnx", text, w=np.random.default_rng(seed).random((SIDE, SIDE)))
    site.millrace("compile", model, "-o", site.folder / f"{seed}.engine")
    return site.folder / f"{seed}.engine"


def updates(site: Site) -> Iterator[Finding]:
    """Two large models take turns. The update in the middle is a file that was cut off."""
    count, engines, folder = site.scaled(20, 3), [large_engine(site, seed) for seed in (0, 1)], site.folder / "models"
    folder.mkdir()
    shutil.copy(engines[0], folder / "0.millrace")
    job = {"task": "tensor", "model": folder, "engine": {"refresh": "500ms"}}
    workload = Records(site, "tensors", job, [npy(np.ones((1, SIDE), np.float32))])
    written = workload.topics.reader(workload.topics.output, "read_uncommitted")
    run = site.run(workload.file)

    def changes() -> int:
        results = sorted(written.read(), key=lambda result: int(result.key()))
        # Partitions are read by turns, so around a change the order of the keys is not that of the results.
        first = [dict(result.headers())["millrace.model"] for result in results if int(result.key()) % PARTITIONS == 0]
        return len(list(groupby(first))) - 1

    def update(number: int) -> None:
        served, file = changes(), folder / f"{number}.millrace"
        if number == count // 2:
            file.write_bytes(engines[0].read_bytes()[: MODEL_MIB << 19])
            until("the broken version's warning", lambda: run.said("of the model is not used"))
        else:
            file.hardlink_to(engines[(served + 1) % 2])
            until(f"version {number}", lambda: changes() > served)

    workload.answer(500)
    with steady([workload], per_second=20):
        workload.progress()
        before, start_ms = run.resident_mib(), 1000 * time.time()
        for number in range(1, count + 1):
            update(number)
        workload.progress()
    after = run.resident_mib()
    yield workload.verdict()
    yield Finding(changes() == count - 1, f"{count} updates, one of them broken: {changes()} changes of model")
    yield Finding(
        after - before < MODEL_MIB, f"resident MiB with a {MODEL_MIB} MiB model: {before} before, {after} after"
    )
    times_ms = sorted(ms for result in written.read() if (ms := result.timestamp()[1]) > start_ms)
    pause_ms = np.diff(times_ms).max()
    yield Finding(pause_ms <= 1000, f"the longest pause between two results: {pause_ms} ms")


def slow_model(site: Site, layers: int) -> Path:
    """It streams, and its time is in proportion to its layers."""
    steps = "\n".join(f"c{n} = Conv (h{n}, mix)\nh{n + 1} = Tanh (c{n})" for n in range(layers))
    text = f"""slow (float[1, 1, time] latents) => (float[1, 1, samples] sound) {{
        h0 = ConvTranspose <strides = [32]> (latents, up)
        {steps}
        sound = Conv (h{layers}, down)
    }}"""
    shapes = {"up": (1, 512, 32), "mix": (512, 512, 1), "down": (1, 512, 1)}
    weights = {name: np.random.default_rng(0).normal(0, 0.05, shape) for name, shape in shapes.items()}
    return save_model(site.folder / "slow.onnx", text, **weights)


def backlog(site: Site) -> Iterator[Finding]:
    """As one chain, which the picture tasks are too, and behind the audio job's shuffle."""
    count, chunk, probe_layers = site.scaled(50_000), site.folder / "chunk.npy", 8
    chunk.write_bytes(npy(Calls.chunk(0)))
    probe_ms = site.report("bench", slow_model(site, probe_layers), "--input", chunk, "--seconds", 1)["medianMs"]
    model = slow_model(site, round(probe_layers * SLOW_MS / probe_ms))
    chained = Records(site, "tensors", {"task": "tensor", "model": model}, [chunk.read_bytes()])
    for workload in [chained, Calls(site, settings={"model": model})]:
        workload.send(count)
        workload.topics.flush()
        run = site.run(workload.file)
        workload.topics.committed.wait_for(1)
        # Flink counts a checkpoint as failed if it is due before the tasks run.
        too_early = rest(f"{run.job()}/checkpoints")["counts"]["failed"]
        times_ms = sorted(result.timestamp()[1] for result in workload.topics.committed.wait_for(30))
        checkpoints = rest(f"{run.job()}/checkpoints")
        counts, longest_ms = checkpoints["counts"], checkpoints["summary"]["end_to_end_duration"]["max"]
        failed = counts["failed"] - too_early
        yield Finding(
            longest_ms <= 10_000 and not failed,
            f"{workload.title}: {count} records at {np.diff(times_ms).mean():.0f} ms;"
            f" {counts['completed']} checkpoints, {failed} failed, the longest {longest_ms} ms",
        )
        start = time.monotonic()
        run.stop()
        saved = run.said("every result committed") > 0
        yield Finding(
            saved, f"{workload.title}: stopped in {time.monotonic() - start:.0f} s, with a savepoint: {saved}"
        )


def scaling(site: Site) -> Iterator[Finding]:
    """For two idle cores. Three jobs take turns at ten seconds' work for one slot, while the others are suspended."""
    jobs = {
        slots: pictures(site, f"slots-{slots}", {"model": site.options.model, "flink": {"parallelism.default": slots}})
        for slots in (1, 2, 8)
    }

    processes: dict[Records, psutil.Process] = {}

    def per_second(workload: Records, count: int) -> float:
        processes[workload].resume()
        start = time.time()
        workload.answer(workload.sent + count)
        processes[workload].suspend()
        return count / (max(result.timestamp()[1] for result in workload.topics.committed.records) / 1000 - start)

    for workload in jobs.values():
        processes[workload] = psutil.Process(site.run(workload.file).process.pid)
        per_second(workload, PARTITIONS)
    burst = PARTITIONS * round(1 + 10 * per_second(jobs[1], 8 * PARTITIONS) / PARTITIONS)
    warm_ups = 2
    rounds = [[per_second(job, burst) for job in jobs.values()] for _ in range(warm_ups + site.scaled(5))]
    one, two, eight = map(median, zip(*rounds[warm_ups:], strict=True))
    yield Finding(two >= 1.7 * one, f"parallelism 2: {two:.1f} a second, {two / one:.2f} times the {one:.1f} of 1")
    yield Finding(eight >= 0.85 * two, f"parallelism 8: {eight:.1f} a second, {eight / two:.2f} of the rate at 2")
