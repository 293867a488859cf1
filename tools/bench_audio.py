"""Measures a streaming vocoder by the wall clock, alone and from Kafka to Kafka. Run it on an idle machine.

Usage: python tools/bench_audio.py MODEL [--channels 144 --context 20 --sample-rate 44100 --step-samples 3072] [PART...]

The parts are step, live, guarantees and backlog; by default all run, in about ten minutes. The model takes
[1, channels, time]. Needs confluent-kafka and psutil beside tools/requirements.txt.
"""

import argparse
import io
import json
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from confluent_kafka import Consumer, Producer, TopicPartition

from servers import PATIENCE_S, Broker, Run, rest

ROOT = Path(__file__).resolve().parent.parent
MILLRACE = str(ROOT / "millrace")
PARTS = ["step", "live", "guarantees", "backlog"]
PARTITIONS = 4


def latents(channels: int, steps: int) -> bytes:
    file = io.BytesIO()
    np.save(file, np.random.default_rng(0).normal(size=(1, channels, steps)).astype(np.float32))
    return file.getvalue()


class Job:
    """A running job with one slot, and a client of its topics."""

    def __init__(self, servers: str, name: str, run: Run, chunk: bytes) -> None:
        self.name, self.run, self.chunk = name, run, chunk
        self.producer = Producer({"bootstrap.servers": servers, "linger.ms": 0, "socket.nagle.disable": True})
        self.consumer = Consumer({"bootstrap.servers": servers, "group.id": name, "socket.nagle.disable": True})
        self.consumer.assign([TopicPartition(f"{name}.out", partition, 0) for partition in range(PARTITIONS)])

    def send(self, key: str, last: bool) -> None:
        end = "true" if last else "false"
        self.producer.produce(self.name, self.chunk, key, headers={"sent": str(time.time()), "millrace.audio.end": end})
        self.producer.poll(0)

    def waits_ms(self, utterances: int) -> Iterator[float]:
        """How long after its chunk each record of sound came, until that many utterances have ended."""
        while utterances:
            record = self.consumer.poll(PATIENCE_S)
            if record is None or record.error():
                raise SystemExit(f"no sound came for {PATIENCE_S} s")
            headers: dict[str, Any] = dict(record.headers() or [])
            utterances -= "millrace.audio.end" in headers
            yield 1000 * (time.time() - float(headers["sent"]))

    def calls(self, count: int, step_s: float, seconds: float) -> list[float]:
        """The waits of calls that each send one step at real-time pace, evenly out of phase."""
        steps = round(seconds / step_s)

        def speak() -> None:
            start = time.monotonic()
            for turn in range(steps * count):
                time.sleep(max(0, start + turn * step_s / count - time.monotonic()))
                self.send(f"call-{turn % count}", turn >= (steps - 1) * count)

        speaker = threading.Thread(target=speak)
        speaker.start()
        waits = list(self.waits_ms(count))
        speaker.join()
        return waits

    def checkpoints(self) -> Any:
        return rest(f"{self.run.job()}/checkpoints")


@dataclass
class Bench:
    options: argparse.Namespace
    folder: Path
    servers: str

    @property
    def step_s(self) -> float:
        return float(self.options.step_samples / self.options.sample_rate)

    @contextmanager
    def job(self, name: str, guarantee: str) -> Iterator[Job]:
        """The shipped job file for live use, with one slot, warmed up."""
        job_file = self.folder / f"{name}.yaml"
        job_file.write_text((ROOT / "config/audio.yaml").read_text())
        settings = {
            "model": self.options.model,
            "audio.sample-rate": self.options.sample_rate,
            "kafka.bootstrap-servers": self.servers,
            "kafka.input": name,
            "kafka.output": f"{name}.out",
            "kafka.delivery-guarantee": guarantee,
            "flink.parallelism.default": 1,
        }
        with ExitStack() as stack:
            run = Run(stack, [MILLRACE], job_file, "--fresh", *(f"--set={key}={to}" for key, to in settings.items()))
            job = Job(self.servers, name, run, latents(self.options.channels, 1))
            job.calls(1, self.step_s, 1)
            job.calls(2, self.step_s, self.options.seconds)
            yield job
            job.producer.flush()
            job.consumer.close()
            run.stop()

    def step(self) -> None:
        context = self.folder / "context.npy"
        context.write_bytes(latents(self.options.channels, 1 + self.options.context))
        variants = [["--input", str(context), "--optimize", "none"], ["--chunk", "1"], ["--chunk", "1", "--batch", "8"]]
        command = [MILLRACE, "bench", self.options.model, "--json", "--seconds", "3"]
        rounds = [[json.loads(subprocess.check_output(command + v))["medianMs"] for v in variants] for _ in range(3)]
        recomputed, alone, together = np.median(rounds, axis=0)
        print(f"one step: {alone:.1f} ms; recomputed: {recomputed:.1f} ms; ratio {recomputed / alone:.1f}")
        print(f"8 streams in one run: {together / 8:.1f} ms each; ratio {8 * alone / together:.1f}")

    def live(self) -> None:
        with self.job("live", "at-least-once") as job:
            count, misses = 3, 0
            # One pause of the machine can spoil a round, so a single miss does not end the search.
            while misses < 3:
                count += 1
                median, p99 = np.percentile(job.calls(count, self.step_s, self.options.seconds), [50, 99])
                print(f"{count} calls in one slot: median {median:.0f} ms, p99 {p99:.0f} ms")
                misses = misses + 1 if p99 > 1000 * self.step_s else 0

    def guarantees(self) -> None:
        for guarantee in ["at-least-once", "exactly-once"]:
            with self.job(guarantee, guarantee) as job:
                median, p99 = np.percentile(job.calls(1, self.step_s, self.options.seconds), [50, 99])
                print(f"chunk to sound, {guarantee}: median {median:.0f} ms, p99 {p99:.0f} ms")

    def backlog(self) -> None:
        """One utterance, all sent at once, so it also shows whether time and memory grow with its length."""
        count = self.options.backlog
        with self.job("backlog", "at-least-once") as job:
            before = job.checkpoints()["counts"]
            for number in range(count):
                job.send("call", number == count - 1)
            job.producer.flush()
            start = time.monotonic()
            for heard, _ in enumerate(job.waits_ms(1), 1):
                if heard % (count // 5) == 0:
                    chunk_ms, start = 5000 * (time.monotonic() - start) / count, time.monotonic()
                    resident = job.run.resident_mib()
                    print(f"at {heard * self.step_s:.0f} s of sound: {chunk_ms:.1f} ms a chunk, {resident} MiB")
            after = job.checkpoints()
            completed, failed = (after["counts"][how] - before[how] for how in ("completed", "failed"))
            longest = after["summary"]["end_to_end_duration"]["max"]
            print(f"checkpoints on a backlog of {count}: {completed} done, {failed} failed, the longest {longest} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--channels", type=int, default=144)
    parser.add_argument("--context", type=int, default=20, help="the steps that exact recomputation needs")
    parser.add_argument("--sample-rate", type=int, default=44100)
    parser.add_argument("--step-samples", type=int, default=3072)
    parser.add_argument("--seconds", type=float, default=20, help="the length of a live call")
    parser.add_argument("--backlog", type=int, default=10_000, help="the chunks in the backlog")
    options = parser.parse_intermixed_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        bench = Bench(options, Path(folder), Broker(stack, [MILLRACE], Path(folder)).greeting)
        for part in options.parts:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
