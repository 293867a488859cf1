"""The part that times video from Kafka to Kafka, by the processor time that a second of it takes."""

import io
import json
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import av
import psutil
from confluent_kafka.admin import AdminClient, NewTopic

from servers import PATIENCE_S, Run, Server

from .contestants import Millrace, Model
from .kafka_jobs import PARTITIONS, Pipeline, broker
from .report import Row

FPS = 5
CLIP_SECONDS = 2
ROUNDS = 5
SKIPPING = "skip-unchanged"


@dataclass(frozen=True)
class Clip:
    data: bytes
    start_ms: int
    length_ms: int
    frames_taken: int


def cut(video: Path) -> list[Clip]:
    """The video as Matroska clips, copied and cut at the first key frame after every two seconds."""
    clips: list[Clip] = []
    with av.open(str(video)) as source:
        stream = source.streams.video[0]
        runs: list[list[av.Packet]] = []
        for packet in source.demux(stream):
            if packet.pts is None:
                continue
            if not runs or (packet.is_keyframe and (packet.pts - runs[-1][0].pts) * stream.time_base >= CLIP_SECONDS):
                runs.append([])
            runs[-1].append(packet)
        for packets in runs:
            times_ms = sorted(round(1000 * (packet.pts - packets[0].pts) * stream.time_base) for packet in packets)
            data = io.BytesIO()
            with av.open(data, "w", format="matroska") as sink:
                copy = sink.add_stream_from_template(stream)
                for packet in packets:
                    packet.stream = copy
                    sink.mux(packet)
            length_ms = times_ms[-1] + round(1000 / stream.average_rate)
            # Each clip is put at the start of a step, so that both sides take the same frames.
            start_ms = clips[-1].start_ms + -(-clips[-1].length_ms * FPS // 1000) * 1000 // FPS if clips else 0
            clips.append(Clip(data.getvalue(), start_ms, length_ms, len({ms * FPS // 1000 for ms in times_ms})))
    return clips


class Cameras(Pipeline):
    """A process that turns clips into results and events, with its topics."""

    def __init__(self, stack: ExitStack, servers: str, name: str) -> None:
        super().__init__(stack, servers, name, b"")
        admin = AdminClient({"bootstrap.servers": servers})
        admin.create_topics([NewTopic(f"{self.output}.events", 1)])[f"{self.output}.events"].result()
        self.cameras = 0

    def start_millrace(self, millrace: Millrace, model: Model, skipping: bool) -> None:
        file = millrace.folder / f"{self.input}.yaml"
        settings = {
            "task": "detect",
            "model": str(model.path),
            "video": {"fps": FPS, SKIPPING: skipping},
            "lines": {"gate": [[300, 0], [300, 4000]]},
            "kafka": {"bootstrap-servers": self.servers, "format": "video", "input": self.input, "output": self.output},
            "flink": {"parallelism.default": 1},
        }
        file.write_text(json.dumps(settings))
        run = Run(self.stack, millrace.command, file, "--fresh")
        self.stack.callback(run.stop)
        self.process = psutil.Process(run.process.pid)

    def start_python(self, millrace: Millrace, model: Model) -> None:
        script = Path(__file__).with_name("python_cameras.py")
        command = [sys.executable, script, model.path, FPS, self.servers, self.input, self.output, *range(PARTITIONS)]
        self.process = psutil.Process(Server(self.stack, command, millrace.folder / "cameras.log", "").process.pid)

    def cost(self, clips: list[Clip]) -> float:
        """The whole process's processor seconds for each second of these clips, which are sent as a new camera's."""
        self.cameras += 1
        start_ms = int(time.time()) * 1000 - clips[-1].start_ms - clips[-1].length_ms // 1000 * 1000
        before = sum(self.process.cpu_times()[:2])
        for clip in clips:
            key = f"camera-{self.cameras}"
            self.producer.produce(self.input, clip.data, key, partition=0, timestamp=start_ms + clip.start_ms)
        self.producer.flush(PATIENCE_S)
        for _ in range(sum(clip.frames_taken for clip in clips)):
            if not self.written.poll(PATIENCE_S):
                raise SystemExit(f"The results did not all reach {self.output}.")
        return float(sum(self.process.cpu_times()[:2]) - before) * 1000 / sum(clip.length_ms for clip in clips)


def cameras(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    for model in models:
        if not (args.video and model.family == "yolo" and model.path.suffix in (".onnx", ".xml")):
            continue
        with broker(millrace) as servers, ExitStack() as stack:
            sides = {name: Cameras(stack, servers, name) for name in ("python", "full", SKIPPING)}
            sides["python"].start_python(millrace, model)
            sides["full"].start_millrace(millrace, model, skipping=False)
            sides[SKIPPING].start_millrace(millrace, model, skipping=True)
            for video in args.video:
                clips = cut(video)
                times: dict[str, list[float]] = {name: [] for name in sides}
                for name, side in sides.items():
                    side.cost(clips if name == SKIPPING else clips[: ROUNDS * args.clips])
                # Each round takes every fifth clip. A full run costs the same in any scene, so a few will do for it.
                for turn in range(ROUNDS):
                    share = clips[turn % len(clips) :: ROUNDS]
                    for name, side in sides.items():
                        times[name].append(side.cost(share if name == SKIPPING else share[: args.clips]))
                for name, suffix in (("full", ""), (SKIPPING, f", {SKIPPING}")):
                    work = f"{model.name}, {video.stem}{suffix}"
                    yield Row.of(work, times[name], "a Python loop", times["python"], cameras=True)
