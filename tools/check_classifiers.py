"""Checks `millrace predict classify` against timm and Transformers, on models from the Hugging Face hub.

    pip install torch timm transformers onnx
    python tools/check_classifiers.py FOLDER PICTURES

Each model is exported to ONNX beside its own configuration files, and run with no setting. For every picture in the
folder PICTURES, our five best classes must be the library's, with scores within 0.02. The downloads take 500 MB.
"""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import quiet  # noqa: F401

import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from PIL import Image, ImageOps

import predictions

MODELS = ("timm/resnet18.a1_in1k", "google/vit-base-patch16-224", "microsoft/resnet-50")
TOP = 5
MAX_SCORE_ERROR = 0.02
# Classes whose scores are this close may come in either order.
TIE = 0.001


def load(name: str) -> tuple[Any, Callable[[Image.Image], Any], list[str]]:
    """The network, its library's preprocessing, and the files that describe it."""
    if name.startswith("timm/"):
        network = timm.create_model(f"hf_hub:{name}", pretrained=True).eval()
        transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
        return network, lambda image: transform(image)[None], ["config.json"]
    processor = transformers.AutoImageProcessor.from_pretrained(name)
    network = transformers.AutoModelForImageClassification.from_pretrained(name, attn_implementation="eager").eval()
    files = ["config.json", "preprocessor_config.json"]
    return network, lambda image: processor(image, return_tensors="pt").pixel_values, files


def export(name: str, folder: Path, pictures: Path) -> None:
    """Writes the ONNX file, its configuration, and the library's own probabilities for the pictures."""
    network, prepare, files = load(name)
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(hf_hub_download(name, file), folder / file)
    expected = {}
    for picture in sorted(pictures.glob("*.[jp][pn]g")):
        pixels = prepare(ImageOps.exif_transpose(Image.open(picture)).convert("RGB"))
        output = network(pixels)
        expected[picture.name] = getattr(output, "logits", output).softmax(-1)[0].tolist()
    torch.onnx.export(network, (pixels,), folder / "model.onnx", output_names=["logits"], dynamo=False)
    (folder / "expected.txt").write_text(json.dumps(expected))


def check(command: str, folder: Path, pictures: Path) -> bool:
    results = predictions.predict(command, "classify", folder / "model.onnx", pictures)
    expected = json.loads((folder / "expected.txt").read_text())
    error, misplaced = 0.0, 0
    for name, scores in expected.items():
        for found, rightful in zip(results[name]["classes"], sorted(scores, reverse=True)[:TOP], strict=True):
            error = max(error, abs(found["score"] - scores[found["classId"]]))
            misplaced += abs(scores[found["classId"]] - rightful) > TIE
    passed = misplaced == 0 and error <= MAX_SCORE_ERROR
    print("ok  " if passed else "FAIL", f"{folder.name}: {len(expected)} pictures, {misplaced} misplaced, {error=:.4f}")
    return passed


def main() -> None:
    options = predictions.options(__doc__)
    options.add_argument("pictures", type=Path)
    arguments = options.parse_args()
    torch.set_grad_enabled(False)
    failed = False
    for name in MODELS:
        folder = arguments.folder / Path(name).name
        if not (folder / "expected.txt").exists():
            export(name, folder, arguments.pictures)
        failed |= not arguments.export_only and not check(arguments.command, folder, arguments.pictures)
    sys.exit(failed)


if __name__ == "__main__":
    main()
