"""Whether memory and the other resources level off, and whether `inspect` foretells them."""

import io
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import psutil
from PIL import Image

from example_models import BRIGHTNESS_AS_YAW
from servers import Server, rest

from .cameras import Clips
from .cluster import Cluster
from .site import Finding, Site
from .topics import Reader
from .workloads import Calls, Records, Workload, npy, pictures, save_model

LEVEL = 1.1
SLOTS = 2


def levels_off(title: str, figures: Sequence[int]) -> Finding:
    """The last figure is within a tenth of the first."""
    return Finding(figures[-1] <= LEVEL * figures[0], f"{title}: {', '.join(map(str, figures))}")


def level(site: Site) -> Iterator[Finding]:
    workload = pictures(site, settings={"flink": {"parallelism.default": SLOTS}})
    run = site.run(workload.file)
    totals, resident = [site.scaled(total) for total in (1_000, 4_000, 7_000, 10_000)], []
    for total in totals:
        workload.answer(total)
        resident.append(run.resident_mib())
    yield levels_off(f"resident MiB after {totals} records", resident)


def soak(site: Site) -> Iterator[Finding]:
    """Head pose on thumbnails, with a model that costs nothing."""
    files = [io.BytesIO() for _ in range(27)]
    for number, file in enumerate(files):
        Image.new("RGB", (64, 64), (9 * number, 128, 0)).save(file, "JPEG")
    good = [file.getvalue() for file in files]
    job = {"task": "head-pose", "model": save_model(site.folder / "pose.onnx", BRIGHTNESS_AS_YAW)}
    workload = Records(site, "pictures", job, good, bad=[b"", b"no picture", good[0][:300]])
    transactions = Reader(site.stack, site.broker.greeting, "__transaction_state", "read_uncommitted", partitions=1)
    run = site.run(workload.file)
    totals, resident, ids = [site.scaled(20_000 * fifth) for fifth in range(1, 6)], [], []
    for total in totals:
        workload.answer(total)
        resident.append(run.resident_mib())
        ids.append(len({state.key() for state in transactions.read(1) if workload.file.stem.encode() in state.key()}))
    yield workload.verdict()
    restarts = len(rest(f"{run.job()}/exceptions")["exceptionHistory"]["entries"])
    yield Finding(restarts == 0, f"{restarts} restarts")
    yield levels_off(f"resident MiB after {totals} records", resident)
    checkpoints = rest(f"{run.job()}/checkpoints")["counts"]["total"]
    yield Finding(0 < ids[-1] <= 3, f"transactional ids by then: {ids}, in {checkpoints} checkpoints")


def metaspace_mib(server: Server) -> int:
    """After a full collection, without which Java unloads no class. An object with a finalizer takes two."""
    for command in ["GC.run", "GC.run_finalization", "GC.run"]:
        server.jcmd(command)
    return int(re.findall(r"Metaspace +used (\d+)K", server.jcmd("GC.heap_info"))[0]) >> 10


def outside_heap_mib(server: Server) -> int:
    """Resident memory without the heap. Flink fixes the heap's size, and its pages become resident as they are used."""
    bounds = [int(address, 16) for address in re.findall(r"0x[0-9a-f]+", server.jcmd("GC.heap_info"))]
    mappings = psutil.Process(server.process.pid).memory_maps(grouped=False)
    return sum(one.rss for one in mappings if not min(bounds) <= int(one.addr.split("-")[0], 16) < max(bounds)) >> 20


def resources(cluster: Cluster) -> dict[str, int]:
    """What the TaskManager holds, and the JobManager's metaspace."""
    server = cluster.task_manager
    # Flink keeps each job's jar for blob.service.cleanup.interval, an hour.
    files = [file for file in cluster.temporary.rglob("*") if "blobStorage" not in file.parts]
    return {
        "the JobManager's metaspace MiB": metaspace_mib(cluster.job_manager),
        "metaspace MiB": metaspace_mib(server),
        "jobs' class loaders": int(
            re.findall(r"(\d+) +\d+ +\S+ChildFirstClassLoader", server.jcmd("GC.class_histogram"))[0]
        ),
        "threads": psutil.Process(server.process.pid).num_threads(),
        "open files": psutil.Process(server.process.pid).num_fds(),
        "resident MiB": server.resident_mib(),
        "live heap MiB": int(re.findall(r"used (\d+)K", server.jcmd("GC.heap_info"))[0]) >> 10,
        "resident MiB outside the heap": outside_heap_mib(server),
        "temporary MiB": sum(file.stat().st_size for file in files if file.is_file()) >> 20,
        "temporary files": len(files),
    }


def submissions(site: Site) -> Iterator[Finding]:
    """A picture, a camera and an audio job by turns, on a default TaskManager. Each ends once it has answered.
    Every measurement is taken under a picture job."""
    cluster = site.cluster({})
    kinds: list[Callable[[Site, str], Workload]] = [pictures, Clips, Calls]
    third, measured = site.scaled(10, least=len(kinds)), []
    for number in range(1, 3 * third + 1):
        workload = kinds[number % third % len(kinds)](site, f"job-{number}")
        workload.send(1)
        job = cluster.submit(workload.file)
        workload.await_answers()
        if number % third == 0:
            measured.append(resources(cluster))
            print(f"       at {number}: {measured[-1]}", flush=True)
        cluster.cancel(job)
    for name in measured[0]:
        yield levels_off(name, [figures[name] for figures in measured])
    missing = sum(server.said("NoClassDefFoundError: org/") for server in [cluster.job_manager, cluster.task_manager])
    yield Finding(missing == 0, f"{missing} classes were missed by a client that closed after its class loader")


def sizing(site: Site) -> Iterator[Finding]:
    """A TaskManager with the settings from `inspect`. Its heap is all resident, so growth is memory outside it."""
    facts = site.report("inspect", site.options.model, "--slots", SLOTS)
    touched = {"env.java.opts.taskmanager": "-XX:+UseG1GC -XX:+AlwaysPreTouch", "taskmanager.memory.process.size": None}
    cluster = site.cluster({**facts["flink"], **touched})
    zeros = io.BytesIO()
    np.savez(zeros, **{spec["name"]: np.zeros(np.abs(spec["shape"]), spec["type"]) for spec in facts["inputs"]})
    nothing = save_model(site.folder / "nothing.onnx", "nothing (float[1] x) => (float[1] y) { y = Neg (x) }")

    def resident_mib(title: str, model: object, record: bytes) -> int:
        settings = {"task": "tensor", "model": model, "flink": {"parallelism.default": SLOTS}}
        workload = Records(site, title, settings, [record])
        job = cluster.submit(workload.file)
        workload.answer(16)
        resident = resources(cluster)["resident MiB"]
        cluster.cancel(job)
        return resident

    without = resident_mib("nothing", nothing, npy(np.zeros(1, np.float32)))
    loaded = resident_mib("model", site.options.model, zeros.getvalue())
    predicted = int(facts["flink"]["taskmanager.memory.task.off-heap.size"].removesuffix("m"))
    measured = loaded - without
    yield Finding(
        abs(predicted - measured) <= measured / 4,
        f"{SLOTS} slots: {predicted} MiB off-heap predicted, {measured} measured",
    )
    memory = rest(f"{cluster.web}/taskmanagers")["taskmanagers"][0]["memoryConfiguration"]
    allowed = memory["totalProcessMemory"] >> 20
    yield Finding(loaded <= allowed, f"the whole process: {loaded} MiB resident, of the {allowed} that Flink asks for")
