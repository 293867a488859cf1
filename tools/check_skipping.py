"""Compares `millrace predict detect` with and without `video.skip-unchanged`: the boxes, the counts and the CPU time.

    python tools/check_skipping.py yolov8n.onnx door.mp4 [--set 'lines.gate=[[300,0],[300,576]]'] [--disturb]

A box of 0.5 or more, from either run, agrees if the other run has one of its class at an IoU of 0.5. The check fails
under 97%. With --disturb, it runs on 16 s of the video under noise, a change of light, a shaking camera, and shrunk
into the distance; that needs the ffmpeg program.
"""

import argparse
import json
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from predictions import iou

CONFIDENT, SAME_IOU, MIN_AGREEMENT = 0.5, 0.5, 0.97
DISTURBANCES = {
    "noise": "noise=alls=20:allf=t",
    "light": "eq=eval=frame:brightness='0.12*sin(t/2)-0.15*gt(t,9)'",
    "shake": "crop=iw-16:ih-16:8+4*sin(7*t):8+3*cos(11*t)",
    "distance": "scale=iw/2:ih/2,pad=2*iw:2*ih:iw/2:ih/2:gray",
}


@dataclass(frozen=True)
class Run:
    frames: list[dict[str, Any]]
    counts: list[str]
    cpu_seconds: float


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def predict(args: argparse.Namespace, video: Path, skipping: bool) -> Run:
    call = [*shlex.split(args.command), "predict", "detect", "--model", str(args.model), str(video)]
    call += [f"--set={setting}" for setting in [*args.set, f"video.skip-unchanged={json.dumps(skipping)}"]]
    before = cpu_seconds()
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    counts = re.findall(r", ((?:line|zone) .*)", done.stderr)
    return Run([json.loads(line) for line in done.stdout.splitlines()], counts, cpu_seconds() - before)


def twins(run: Run, other: Run) -> list[bool]:
    """For each confident box of a run, whether the other has it too."""
    return [
        any(one["classId"] == its["classId"] and iou(one["box"], its["box"]) >= SAME_IOU for its in same["detections"])
        for frame, same in zip(run.frames, other.frames, strict=True)
        for one in frame["detections"]
        if one["score"] >= CONFIDENT
    ]


def compare(args: argparse.Namespace, name: str, video: Path) -> bool:
    full, skipping = predict(args, video, skipping=False), predict(args, video, skipping=True)
    agreed = twins(full, skipping) + twins(skipping, full)
    if not agreed:
        raise SystemExit(f"{name} has no confident box")
    share = mean(frame["frame"]["runShare"] for frame in skipping.frames)
    print(f"{name}: {mean(agreed):.1%} of {len(agreed)} boxes agree, and {share:.0%} of the pixels were run")
    print(f"  {full.cpu_seconds / skipping.cpu_seconds:.2f} times as fast: {skipping.cpu_seconds:.1f} s of CPU time")
    for counted, skipped in zip(full.counts, skipping.counts, strict=True):
        print(f"  {counted}; skipping, {skipped}", flush=True)
    return mean(agreed) >= MIN_AGREEMENT


def disturbed(video: Path, name: str, folder: Path) -> Path:
    file = folder / f"{name}.mp4"
    options = ["-t", "16", "-vf", DISTURBANCES[name], "-c:v", "libx264", "-preset", "ultrafast", "-crf", "20"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", str(video), *options, str(file)], check=True)
    return file


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("video", type=Path)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a job key, for both runs")
    parser.add_argument("--disturb", action="store_true")
    parser.add_argument("--command", default=str(Path(__file__).parent.parent / "millrace"))
    args = parser.parse_args()
    if not args.disturb:
        return 0 if compare(args, args.video.name, args.video) else 1
    with tempfile.TemporaryDirectory() as folder:
        passed = [compare(args, name, disturbed(args.video, name, Path(folder))) for name in DISTURBANCES]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
