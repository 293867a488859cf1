"""Runs Ultralytics' trainer and exporter, offline and with settings of their own."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

SIZE = 128


def load(folder: Path, model: Path | str, task: str | None = None) -> Any:
    """Imports Ultralytics with settings of its own, so that it reports, installs and downloads nothing."""
    settings = folder / "settings"
    (settings / "Ultralytics").mkdir(parents=True, exist_ok=True)
    (settings / "Ultralytics/Arial.ttf").touch()
    os.environ.update(YOLO_CONFIG_DIR=str(settings), YOLO_AUTOINSTALL="false")
    import ultralytics

    ultralytics.settings.update(sync=False, runs_dir=str(folder / "runs"))
    return ultralytics.YOLO(model, task=task)


def narrowed(folder: Path, architecture: str, width: float = 0.125) -> Path:
    """One of Ultralytics' architectures with fewer channels, so that it trains quickly."""
    file = folder / f"narrow-{architecture}"
    if not file.exists():
        file.write_text(json.dumps({**load(folder, architecture).model.yaml, "scales": {"n": [0.33, width, 1024]}}))
    return file


def weights(folder: Path, name: str) -> Path:
    return folder / "runs" / name / "weights/last.pt"


def train(folder: Path, name: str, start: Path, data: Path, epochs: int, batch: int) -> None:
    schedule = {"epochs": epochs, "batch": batch, "nbs": batch, "optimizer": "AdamW", "lr0": 0.005, "warmup_epochs": 0}
    augmentations = ("mosaic", "translate", "scale", "hsv_h", "hsv_s", "hsv_v", "fliplr", "erasing")
    plain = {"device": "cpu", "workers": 0, "cache": True, "amp": False, "plots": False, "val": False}
    place = {"project": folder / "runs", "name": name, "exist_ok": True}
    unchanged = {**dict.fromkeys(augmentations, 0.0), "auto_augment": None}
    load(folder, start).train(data=data, imgsz=SIZE, cls=1.5, **schedule, **unchanged, **plain, **place)


def export(folder: Path, model: Path, name: str, how: dict[str, Any]) -> Path:
    if not (folder / name).exists():
        shutil.move(load(folder, model).export(**{"format": "onnx", "imgsz": SIZE, **how}), folder / name)
    return folder / name
