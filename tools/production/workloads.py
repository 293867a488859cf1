"""Jobs with cheap models, each with its input and a check of its output."""

import io
import json
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import scenes
from example_models import HEADER

from .site import Finding, Site
from .topics import PARTITIONS, Topics

END = "millrace.audio.end"


def npy(array: np.ndarray) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def save_model(file: Path, text: str, **weights: np.ndarray) -> Path:
    model = onnx.parser.parse_model(HEADER + text)
    for name, values in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(values.astype(np.float32), name))
    onnx.save(model, file)
    return file


class Workload(ABC):
    """A job file and its topics."""

    def __init__(self, site: Site, title: str, settings: Mapping[str, object]) -> None:
        name = f"{site.folder.name}-{title}"
        self.title, self.sent = title, 0
        self.topics = Topics(site.stack, site.broker.greeting, name)
        self.file = site.folder / f"{name}.yaml"
        kafka = {"bootstrap-servers": self.topics.servers, "input": self.topics.input, "output": self.topics.output}
        self.file.write_text(json.dumps({"name": name, "kafka": kafka, **settings}, default=str))

    @abstractmethod
    def send_next(self) -> None: ...

    @abstractmethod
    def verdict(self) -> Finding:
        """Ends the input, and checks all that a reader of committed results sees."""

    def send(self, count: int) -> None:
        for _ in range(count):
            self.send_next()
            self.sent += 1

    def await_answers(self) -> None:
        """Waits for as many committed results as records were sent."""
        self.topics.committed.wait_for(self.sent)

    def progress(self) -> None:
        """Waits until a record that is sent from now on has a committed result."""
        self.topics.committed.wait_for(self.sent + 1)


class Records(Workload):
    """Sends the values in turn, keyed by their number. Each has one result, or one dead letter if it is among `bad`."""

    def __init__(
        self, site: Site, title: str, settings: Mapping[str, object], values: Sequence[bytes], bad: Sequence[bytes] = ()
    ) -> None:
        super().__init__(site, title, settings)
        self.values, self.good = [*values, *bad], len(values)

    def send_next(self) -> None:
        self.topics.send(self.sent, str(self.sent), self.values[self.sent % len(self.values)])

    def keys(self, good: bool) -> Counter[int]:
        return Counter(key for key in range(self.sent) if (key % len(self.values) < self.good) == good)

    def answer(self, total: int) -> None:
        """Sends records up to that total, and waits for their results."""
        self.send(total - self.sent)
        self.topics.committed.wait_for(self.keys(True).total())

    def verdict(self) -> Finding:
        self.topics.flush()
        lost = repeated = 0
        for good, reader in [(True, self.topics.committed), (False, self.topics.reader(self.topics.dead_letters))]:
            expected = self.keys(good)
            seen = Counter(int(record.key()) for record in reader.wait_for(expected.total()))
            lost += (expected - seen).total()
            repeated += (seen - expected).total()
        return Finding(lost == repeated == 0, f"{self.title}: {self.sent} records, {lost} lost, {repeated} repeated")


def pictures(site: Site, title: str = "pictures", settings: Mapping[str, object] | None = None) -> Records:
    """The demo's scenes, for the demo's detector."""
    job = {"task": "detect", "model": "builtin:shapes", **(settings or {})}
    return Records(site, title, job, [scenes.draw(seed).jpeg for seed in range(7)])


class Calls(Workload):
    """One long utterance on each partition, through a causal filter. No chunk is numbered, so no repeat is dropped."""

    STEPS = 64
    TAPS = np.array([0.1, -0.2, 0.3, 0.15, 0.25])
    FILTER = """
    filter (float[1, 1, time] latents) => (float[1, 1, time] sound) {
        sound = Conv <pads = [4, 0]> (latents, taps)
    }"""

    def __init__(self, site: Site, title: str = "audio", settings: Mapping[str, object] | None = None) -> None:
        model = save_model(site.folder / "filter.onnx", self.FILTER, taps=self.TAPS.reshape(1, 1, -1))
        audio = {"sample-rate": 16_000, "encoding": "f32le"}
        super().__init__(site, title, {"task": "audio", "model": model, "audio": audio, **(settings or {})})

    @classmethod
    def chunk(cls, number: int) -> np.ndarray:
        return np.random.default_rng(number).uniform(-1, 1, (1, 1, cls.STEPS)).astype(np.float32)

    def send_next(self) -> None:
        self.topics.send(self.sent, str(self.sent % PARTITIONS), npy(self.chunk(self.sent)))

    def verdict(self) -> Finding:
        for call in range(PARTITIONS):
            self.topics.send(call, str(call), b"", {END: "true"})
        self.topics.flush()
        records = self.topics.committed.wait_until(
            lambda so_far: sum(END in dict(r.headers()) for r in so_far) >= PARTITIONS
        )
        wrong = sum(not self.is_whole(call, records) for call in range(PARTITIONS))
        text = f"{self.title}: {self.sent * self.STEPS} samples in {PARTITIONS} calls, {wrong} of them unlike NumPy's"
        return Finding(wrong == 0, text)

    def is_whole(self, call: int, records: Sequence[Any]) -> bool:
        said = np.concatenate([self.chunk(number).ravel() for number in range(call, self.sent, PARTITIONS)])
        heard = np.frombuffer(b"".join(record.value() for record in records if int(record.key()) == call), "<f4")
        return len(heard) == len(said) and np.allclose(heard, np.correlate(np.pad(said, (4, 0)), self.TAPS), atol=1e-5)


@contextmanager
def steady(workloads: Sequence[Workload], per_second: float) -> Iterator[None]:
    """Feeds each at an even pace until the block ends."""
    ended = threading.Event()

    def feed() -> None:
        due = time.monotonic()
        while not ended.wait(due - time.monotonic()):
            for workload in workloads:
                workload.send(1)
            due += 1 / per_second

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        yield
    finally:
        ended.set()
        feeder.join()
