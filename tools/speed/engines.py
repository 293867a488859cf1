"""The parts that time an engine or a task, without Flink."""

import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import cv2

from .contestants import Contestant, Millrace, Model, dense_work, peers, race
from .report import Row

PLAIN = "Millrace, optimize none"


def jpeg(picture: Path, folder: Path, wide: bool = False) -> Path:
    """The picture as a JPEG whose longer side has 640 pixels, stretched to 16:9 if asked."""
    pixels = cv2.imread(str(picture))
    if pixels is None:
        raise SystemExit(f"{picture} is not a picture")
    height, width = pixels.shape[:2]
    size = (640, 360) if wide else (640 * width // max(width, height), 640 * height // max(width, height))
    file = folder / f"{size[0]}x{size[1]}.jpg"
    cv2.imwrite(str(file), cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), [cv2.IMWRITE_JPEG_QUALITY, 90])
    return file


def against_peers(
    millrace: Millrace, model: Model, ours: dict[str, Contestant], seconds: float
) -> tuple[dict[str, list[float]], str, float]:
    """The times of all, the name of the fastest peer, and the seconds that the model would take at the peak."""
    others = peers(model) or {PLAIN: ours.get(PLAIN) or millrace.open(model.path, model.npz, optimize="NONE")}
    dense, dense_flops = dense_work()
    times = race({**ours, **others, "peak": dense}, seconds)
    millrace.ask("close")
    print(model.name, {name: round(1000 * median(each), 2) for name, each in times.items()}, file=sys.stderr)
    fastest = min(others, key=lambda name: median(times[name]))
    return times, fastest, model.flops * min(times["peak"]) / dense_flops


def graph(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    for model in models:
        ours = {
            "default": millrace.open(model.path, model.npz),
            PLAIN: millrace.open(model.path, model.npz, optimize="NONE"),
        }
        times, fastest, at_peak = against_peers(millrace, model, ours, args.seconds)
        work = f"{model.name}, {'quantised' if model.quantised else 'FP32'}"
        gain = median(times[PLAIN]) / median(times["default"])
        yield Row.of(work, times["default"], fastest, times[fastest], at_peak, gain=gain)


def int8(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    for model in models:
        if args.calibrate and model.family and not model.quantised:
            file = millrace.folder / "int8.millrace"
            command = ["compile", str(model.path), "--int8", "--calibrate", str(args.calibrate), "-o", str(file)]
            subprocess.run([*millrace.command, *command], check=True, stdout=sys.stderr)
            ours = {"INT8": millrace.open(file, model.npz)}
            times, fastest, at_peak = against_peers(millrace, model, ours, args.seconds)
            yield Row.of(f"{model.name}, INT8", times["INT8"], f"{fastest}, FP32", times[fastest], at_peak)


def detect(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    for model in models:
        if args.picture and model.family == "yolo":
            photo, frame = jpeg(args.picture, millrace.folder), jpeg(args.picture, millrace.folder, wide=True)
            ours = {
                "whole task": millrace.open(model.path, photo, fit="LETTERBOX"),
                "whole task, 16:9 rectangle": millrace.open(model.path, frame, fit="RECTANGLE"),
            }
            times, fastest, at_peak = against_peers(millrace, model, ours, args.seconds)
            for peer in dict.fromkeys([fastest, "ONNX Runtime"]):
                for name in ours if peer in times else []:
                    yield Row.of(f"{model.name}, {name}", times[name], f"{peer}, bare graph", times[peer], at_peak)


def formats(millrace: Millrace, models: list[Model], args: Namespace) -> Iterator[Row]:
    own, *others = models
    ours = {f"from {model.format}": millrace.open(model.path, model.npz) for model in others}
    times, _, _ = against_peers(millrace, own, ours, args.seconds)
    for name in ours:
        yield Row.of(
            f"{own.path.parent.name}, {name}", times[name], "ONNX Runtime, makers' file", times["ONNX Runtime"]
        )
