"""Tracks and events of eight cameras, from clips that the ffmpeg program has cut."""

import json
import random
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from PIL import ImageDraw

import scenes
from servers import PATIENCE_S, rest

from .crashes import CHECKPOINT_INTERVAL_S, KILLS, await_checkpoint
from .site import Finding, Site
from .topics import PARTITIONS, Topics
from .workloads import Workload

CAMERAS = PARTITIONS
FPS, CLIP_S, CLIPS = 10, 2, 8
FRAMES_TAKEN = 5 * CLIP_S
SIDE = 90
SHAPES = {
    "task": "detect",
    "model": "builtin:shapes",
    "kafka.format": "video",
    # A machine that is busy with a backlog must not pass for a broker that is down.
    "kafka.properties": {"default.api.timeout.ms": 1000 * PATIENCE_S},
}
JOB = {
    **SHAPES,
    "lines": {"gate": [[320, 480], [320, 0]]},
    "zones": {"left": [[0, 0], [260, 0], [260, 480], [0, 480]]},
    "track": {"idle-timeout": "30s"},
    "flink": {"parallelism.default": 2},
}


def film(folder: Path, seed: int) -> list[bytes]:
    """Three circles pass, each in its own lane and at its own speed."""
    folder.mkdir()
    chance = random.Random(seed)
    ground = scenes.background(chance)
    lanes = [(30 + 150 * lane, chance.uniform(0, 640), chance.choice([-9, -6, 7, 11])) for lane in range(3)]
    for frame in range(FPS * CLIP_S * CLIPS):
        image = ground.copy()
        for top, start, speed in lanes:
            left = (start + speed * frame) % (scenes.WIDTH + 4 * SIDE) - 2 * SIDE
            ImageDraw.Draw(image).ellipse((left, top, left + SIDE, top + SIDE), "red")
        image.save(folder / f"{frame}.jpg")
    encode = f"-r {FPS} -i %d.jpg -c:v libx264 -preset veryfast -g {FPS * CLIP_S} -sc_threshold 0 -pix_fmt yuv420p"
    for arguments in [f"{encode} all.mp4", f"-i all.mp4 -c copy -f segment -segment_time {CLIP_S - 0.1} %02d.ts"]:
        subprocess.run(["ffmpeg", "-v", "error", *arguments.split()], cwd=folder, check=True, timeout=PATIENCE_S)
    return [clip.read_bytes() for clip in sorted(folder.glob("*.ts"))]


class Cameras(Workload):
    """The cameras take turns, and each plays its film again and again."""

    def __init__(self, site: Site, films: int, settings: dict[str, object]) -> None:
        super().__init__(site, "cameras", {**JOB, **settings})
        self.site, self.start_ms = site, 1000 * (int(time.time()) - 3600)
        self.films = [film(site.folder / f"film-{seed}", seed) for seed in range(films)]

    def send_next(self) -> None:
        clip, camera = divmod(self.sent, CAMERAS)
        value, time_ms = self.films[camera % len(self.films)][clip % CLIPS], self.start_ms + 1000 * CLIP_S * clip
        self.topics.producer.produce(self.topics.input, value, f"cam-{camera}", partition=camera, timestamp=time_ms)

    def progress(self) -> None:
        self.topics.committed.wait_for(len(self.topics.committed.read(1)) + 1)

    def verdict(self) -> Finding:
        """Compares all with a backfill of the same input, under another name."""
        self.topics.flush()
        calm = Topics(self.site.stack, self.topics.servers, f"{self.topics.input}-calm")
        job = json.loads(self.file.read_text())
        job["name"] += "-calm"
        job["kafka"] |= {"output": calm.output, "bounded-mode": "latest-offset"}
        file = self.file.with_stem("calm")
        file.write_text(json.dumps(job))
        backfill = self.site.run(file)
        results = calm.committed.wait_for(self.sent * FRAMES_TAKEN)
        backfill.process.wait(PATIENCE_S)
        events = calm.reader(calm.events).read(5)

        shaken_events = self.topics.reader(self.topics.events)
        shaken_events.wait_for(len(events))
        self.topics.committed.wait_for(len(results))
        same = by_camera(self.topics.committed.read(3)) == by_camera(results)
        same &= by_camera(shaken_events.read(3)) == by_camera(events)
        types = Counter(json.loads(event.value())["type"] for event in events)
        return Finding(
            same and types["line"] > 0 and types["enter"] == types["exit"] > 0,
            f"{len(results)} results and {len(events)} events {dict(types)} are"
            f" {'those' if same else 'NOT those'} of an undisturbed run, byte for byte and in order",
        )


class Clips(Workload):
    """One camera, at a frame a second. It costs little, and is checked without a second run."""

    def __init__(self, site: Site, title: str) -> None:
        super().__init__(site, title, {**JOB, "video": {"fps": 1}, "flink": {}})
        folder = site.folder / "film"
        if not folder.exists():
            film(folder, 0)
        self.clips, self.start_ms = sorted(folder.glob("*.ts")), 1000 * (int(time.time()) - 3600)

    def send_next(self) -> None:
        clip, time_ms = self.clips[self.sent % CLIPS].read_bytes(), self.start_ms + 1000 * CLIP_S * self.sent
        self.topics.producer.produce(self.topics.input, clip, "door", partition=0, timestamp=time_ms)

    def await_answers(self) -> None:
        self.topics.committed.wait_for(self.sent * CLIP_S)

    def verdict(self) -> Finding:
        self.await_answers()
        results = [json.loads(record.value()) for record in self.topics.committed.read(1)]
        times = [result["frame"]["timestamp"] for result in results]
        whole = times == [self.start_ms + 1000 * second for second in range(self.sent * CLIP_S)]
        tracks = {found["trackId"] for result in results for found in result["detections"] if "trackId" in found}
        text = f"{self.title}: {len(times)} frames, each once and in order: {whole}; {len(tracks)} tracks"
        return Finding(whole and bool(tracks), text)


def by_camera(records: Sequence[Any]) -> dict[bytes, list[bytes]]:
    values = defaultdict(list)
    for record in records:
        values[record.key()].append(record.value())
    return values


def kill_and_rescale(site: Site) -> Iterator[Finding]:
    """Every other kill is aimed at a checkpoint, and the one in the middle is followed by another parallelism."""
    cameras = Cameras(site, CAMERAS, {})
    run, kills, chance = site.run(cameras.file), site.scaled(KILLS), random.Random(0)
    for kill in range(kills):
        cameras.send(CAMERAS)
        cameras.progress()
        cameras.send(2 * CAMERAS)
        if kill % 2:
            await_checkpoint(run.checkpoints)
        else:
            time.sleep(chance.uniform(0, CHECKPOINT_INTERVAL_S))
        run.kill()
        if kill == kills // 2:
            run.command += ["--set", "flink.parallelism.default=3"]
        run.start()
    cameras.send(CAMERAS)
    cameras.progress()
    slots = {vertex["parallelism"] for vertex in rest(run.job())["vertices"]}
    yield Finding(slots == {3}, f"{kills} kills, and a rescale from 2 to {slots}")
    yield cameras.verdict()


def backlog(site: Site) -> Iterator[Finding]:
    cameras, count = Cameras(site, 1, {"model": site.options.model}), site.scaled(1000)
    cameras.send(count)
    cameras.topics.flush()
    run = site.run(cameras.file)
    cameras.progress()
    # Flink counts a checkpoint as failed if it is due before the tasks run.
    too_early = rest(f"{run.job()}/checkpoints")["counts"]["failed"]
    cameras.topics.committed.wait_for(min(count // 2, 30) * FRAMES_TAKEN)
    checkpoints = rest(f"{run.job()}/checkpoints")
    counts, longest_ms = checkpoints["counts"], checkpoints["summary"]["end_to_end_duration"]["max"]
    failed = counts["failed"] - too_early
    yield Finding(
        longest_ms <= 10_000 and not failed,
        f"{count} clips: {counts['completed']} checkpoints, {failed} failed, the longest {longest_ms} ms",
    )
    start = time.monotonic()
    run.stop()
    saved = run.said("every result committed") > 0
    yield Finding(saved, f"stopped in {time.monotonic() - start:.0f} s, with a savepoint: {saved}")
