"""Checks `millrace predict` on the files that Ultralytics' own exporter writes.

    pip install ultralytics onnx onnxslim onnxruntime openvino coremltools "numpy<2.4"
    pip uninstall openvino-telemetry
    python tools/check_yolo_exports.py FOLDER [--only WORD]

It trains narrow models from nothing on the demo's scenes, which takes some minutes on a CPU, and exports them in many
ways. Each detection export must find every shape of some unseen scenes and nothing else. Each segment, pose, obb and
classify export must give Ultralytics' own answers for the same file, and `detect` must refuse it and name its task.
Core ML runs only on macOS, so such an export is compared with Ultralytics' answers for its twin in ONNX.
With a later NumPy, coremltools cannot export YOLO26.
Ultralytics is under the AGPL: keep FOLDER out of the repository.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import quiet  # noqa: F401

import predictions
import scenes
from yolo import datasets, training
from yolo.agreement import Agreement

MIN_IOU = 0.7
DETECTORS: dict[str, dict[str, Any]] = {
    "detect-opset12.onnx": {"opset": 12},
    "detect-opset13.onnx": {"opset": 13},
    "detect-opset17.onnx": {"opset": 17},
    "detect-newest.onnx": {},
    "detect-dynamic.onnx": {"dynamic": True},
    "detect-half.onnx": {"quantize": 16},
    "detect-nms.onnx": {"nms": True},
    "detect-non-square.onnx": {"imgsz": (96, training.SIZE)},
    "detect-one-class.onnx": {},
    "detect-one-class-nms.onnx": {"nms": True},
}
ARCHITECTURES = {
    "yolov8n-seg": "segment",
    "yolov8n-pose": "pose",
    "yolov8n-obb": "obb",
    "yolov8n-cls": "classify",
    "yolo26n-seg": "segment",
    "yolo26n-pose": "pose",
    "yolo26n-obb": "obb",
}


def detector_exports(folder: Path, word: str) -> Iterator[Path]:
    for name, how in DETECTORS.items():
        if word in name:
            start = train_detector(folder, "three-classes", training.narrowed(folder, "yolov8n.yaml"), scenes.LABELS, 7)
            weights = train_detector(folder, "one-class", start, ("shape",), 2) if "one-class" in name else start
            yield training.export(folder, weights, name, how)


def train_detector(folder: Path, name: str, start: Path, labels: tuple[str, ...], epochs: int) -> Path:
    if not training.weights(folder, name).exists():
        training.train(folder, name, start, datasets.detection(folder / "data" / name, labels), epochs, batch=16)
    return training.weights(folder, name)


def variants(architecture: str) -> dict[str, dict[str, Any]]:
    """The end of each export's name, and the exporter's arguments."""
    formats: dict[str, dict[str, Any]] = {
        ".onnx": {},
        "-dynamic.onnx": {"dynamic": True},
        "_openvino_model": {"format": "openvino"},
        ".mlpackage": {"format": "coreml"},
    }
    if architecture.endswith("cls"):
        return formats
    if architecture.startswith("yolo26"):
        return {f"-end-to-end{ending}": {**how, "nms": False} for ending, how in formats.items()}
    return {**formats, "-nms.onnx": {"nms": True}, "-nms_openvino_model": {"format": "openvino", "nms": True}}


def task_exports(folder: Path, word: str) -> Iterator[tuple[str, Path]]:
    for architecture, task in ARCHITECTURES.items():
        weights = training.weights(folder, architecture)
        for ending, how in variants(architecture).items():
            if word in architecture + ending:
                if not weights.exists():
                    start = training.narrowed(folder, f"{architecture}.yaml")
                    data = datasets.of_task(folder / "data" / task, task)
                    training.train(folder, architecture, start, data, epochs=8, batch=8)
                yield task, training.export(folder, weights, architecture + ending, how)


def check_detector(command: str, model: Path) -> tuple[bool, str]:
    truth = scenes.write(model.parent / "scenes", range(8))
    results = predictions.predict(command, "detect", model, model.parent / "scenes")
    faults = []
    for name, shapes in truth.items():
        detections = results[name]["detections"]
        if len(detections) != len(shapes):
            faults.append(f"{name}: {len(detections)} detections for {len(shapes)} shapes")
        for label, box in shapes:
            twins = [d for d in detections if d["label"] == ("shape" if "one-class" in model.name else label)]
            if not any(predictions.iou(d["box"], box) >= MIN_IOU for d in twins):
                faults.append(f"{name}: no {label} at {box}")
    return not faults, "; ".join(faults)


def check_task(command: str, task: str, model: Path) -> tuple[bool, str]:
    pictures = datasets.write_tilted(model.parent / "tilted")
    reference = training.load(model.parent, model.with_suffix(".onnx") if model.suffix == ".mlpackage" else model, task)
    agreement = Agreement()
    for name, result in predictions.predict(command, task, model, pictures).items():
        agreement.add(result, reference.predict(pictures / name, imgsz=training.SIZE, rect=False, verbose=False)[0])
    try:
        predictions.predict(command, "detect", model, pictures)
    except predictions.Refused as refusal:
        named = f"`{task}`" in str(refusal)
        return agreement.holds() and named, f"{agreement}" if named else f"{agreement}; {refusal}"
    return False, "read as detections"


def main() -> None:
    options = predictions.options(__doc__)
    options.add_argument("--only", default="", help="only the exports whose name holds this word")
    arguments = options.parse_args()
    folder, command = arguments.folder.resolve(), arguments.command
    folder.mkdir(parents=True, exist_ok=True)
    exports = [("detect", model) for model in detector_exports(folder, arguments.only)]
    exports += task_exports(folder, arguments.only)
    failed = not exports
    for task, model in [] if arguments.export_only else exports:
        try:
            passed, report = check_detector(command, model) if task == "detect" else check_task(command, task, model)
        except predictions.Refused as refusal:
            passed, report = False, str(refusal)
        print("ok  " if passed else "FAIL", model.name, report, flush=True)
        failed |= not passed
    sys.exit(failed)


if __name__ == "__main__":
    main()
