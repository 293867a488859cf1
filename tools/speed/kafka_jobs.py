"""The parts that time whole jobs, from Kafka to Kafka, on a broker of their own."""

import json
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from confluent_kafka import OFFSET_END, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from servers import PATIENCE_S, Broker, Run, Server

from .contestants import Millrace, Model, race
from .engines import jpeg
from .report import Row

PARTITIONS = 4
SMALL_FLOPS = 100_000_000
BATCH = 16
BURST_SECONDS = 2.5


@contextmanager
def broker(millrace: Millrace) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield Broker(stack, millrace.command, Path(folder)).greeting


class Pipeline:
    """The two topics of something that answers each record with one."""

    def __init__(self, stack: ExitStack, servers: str, name: str, record: bytes) -> None:
        self.stack, self.servers, self.record = stack, servers, record
        self.input, self.output = f"{name}.in", f"{name}.out"
        admin = AdminClient({"bootstrap.servers": servers})
        for made in admin.create_topics([NewTopic(topic, PARTITIONS) for topic in (self.input, self.output)]).values():
            made.result()
        self.producer = Producer({"bootstrap.servers": servers, "linger.ms": 1})
        stack.callback(self.producer.close)
        self.written = self.reader("read_uncommitted")

    def reader(self, isolation: str) -> Any:
        """A consumer of the results from now on."""
        settings = {"group.id": "benchmark", "enable.auto.commit": False, "fetch.wait.max.ms": 100}
        consumer = Consumer({"bootstrap.servers": self.servers, "isolation.level": isolation, **settings})
        self.stack.callback(consumer.close)
        consumer.assign([TopicPartition(self.output, number, OFFSET_END) for number in range(PARTITIONS)])
        consumer.poll(1)
        return consumer

    def start_job(self, millrace: Millrace, task: str, model: Model, slots: int, batch: int = 1) -> None:
        file = millrace.folder / f"{self.input}.yaml"
        settings = {
            "task": task,
            "model": str(model.path),
            "kafka": {"bootstrap-servers": self.servers, "input": self.input, "output": self.output},
            "engine": {"batch": {"size": batch}},
            "flink": {"parallelism.default": slots},
        }
        file.write_text(json.dumps(settings))
        run = Run(self.stack, millrace.command, file, "--fresh")
        self.stack.callback(run.stop)
        self.burst(PARTITIONS)

    def start_python_loops(self, folder: Path, model: Model, slots: int) -> None:
        command = [sys.executable, Path(__file__).with_name("python_loop.py"), model.path, self.servers]
        for slot in range(slots):
            partitions = range(slot, PARTITIONS, slots)
            Server(self.stack, [*command, self.input, self.output, *partitions], folder / f"loop-{slot}.log", "")
        self.burst(PARTITIONS)

    def send(self, number: int, key: str = "") -> None:
        self.producer.produce(self.input, self.record, key, partition=number % PARTITIONS)

    def burst(self, count: int) -> float:
        """The seconds for each record of a backlog, until its result is written."""
        count = -(-count // PARTITIONS) * PARTITIONS
        self.producer.flush(5)
        start = time.perf_counter()
        for number in range(count):
            self.send(number)
        if len(self.written.consume(count, PATIENCE_S)) < count:
            raise SystemExit(f"The results did not all reach {self.output}.")
        return (time.perf_counter() - start) / count

    def latencies(self, per_second: float, seconds: float) -> str:
        """From sending a record to reading its result, at an even pace."""
        readers = {"committed": self.reader("read_committed"), "written": self.written}
        delays: dict[str, list[float]] = {name: [] for name in readers}
        count, sent, start = round(per_second * seconds), 0, time.perf_counter()
        while min(map(len, delays.values())) < count:
            if time.perf_counter() > start + seconds + PATIENCE_S:
                raise SystemExit(f"The results in {self.output} were not all committed.")
            if sent < count and time.perf_counter() >= start + sent / per_second:
                self.send(sent, repr(time.perf_counter()))
                sent += 1
            for name, reader in readers.items():
                keys = [message.key() for message in reader.consume(count, 0.001)]
                delays[name] += [1000 * (time.perf_counter() - float(key)) for key in keys if key]
        return ", ".join(
            f"{np.percentile(ms, 50):.0f} / {np.percentile(ms, 99):.0f} ms {name}" for name, ms in delays.items()
        )


def job(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    for model in models:
        if not (args.picture and model.family == "yolo" and model.path.suffix == ".onnx"):
            continue
        photo = jpeg(args.picture, millrace.folder)
        with broker(millrace) as servers, ExitStack() as stack:
            ours, theirs = (Pipeline(stack, servers, name, photo.read_bytes()) for name in (model.name, "python"))
            ours.start_job(millrace, "detect", model, args.slots)
            theirs.start_python_loops(millrace.folder, model, args.slots)
            loop = millrace.open(model.path, photo, threads=args.slots, cpu=False, fit="LETTERBOX")
            times = race({"job": ours.burst, "python": theirs.burst, "loop": loop}, args.seconds, BURST_SECONDS)
            millrace.ask("close")
            notes = [
                f"{title}: {1 / median(times[name]):.1f} a second; p50 / p99 at half of that: "
                + pipeline.latencies(0.5 / median(times[name]), args.seconds * 0.75)
                for title, name, pipeline in (("Millrace", "job", ours), ("Python", "python", theirs))
            ]
        work = f"{model.name}, Kafka to Kafka, parallelism {args.slots}"
        yield Row.of(work, times["job"], "the task in a plain loop", times["loop"])
        yield Row.of(work, times["job"], "a Python consumer loop", times["python"], notes=notes)


def batch(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    for model in models:
        if not 0 < model.flops < SMALL_FLOPS:
            continue
        with broker(millrace) as servers, ExitStack() as stack:
            jobs = {
                size: Pipeline(stack, servers, f"{model.name}-{size}", model.npz.read_bytes()) for size in (1, BATCH)
            }
            for size, pipeline in jobs.items():
                pipeline.start_job(millrace, "tensor", model, args.slots, size)
            times = race({str(size): one.burst for size, one in jobs.items()}, 2 * args.seconds, BURST_SECONDS)
        yield Row.of(f"{model.name}, Kafka to Kafka, batches of {BATCH}", times[str(BATCH)], "unbatched", times["1"])
