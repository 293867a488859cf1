"""The demo's scenes as data sets for each of Ultralytics' tasks."""

import io
import json
import math
from collections.abc import Callable
from pathlib import Path

from PIL import Image

import scenes

Point = tuple[float, float]

# Agreement with Ultralytics needs confident answers, not good ones, so the models learn a few scenes by heart.
SEEDS = range(8)
COPIES = 20
SQUASH = 0.7


def detection(folder: Path, labels: tuple[str, ...]) -> Path:
    for part, seeds in (("train", range(1000, 2600)), ("val", range(3000, 3032))):
        for name, shapes in scenes.write(folder / part, seeds).items():
            rows = [
                row(scenes.LABELS.index(label) % len(labels), centre_and_size(corners(box))) for label, box in shapes
            ]
            (folder / part / name).with_suffix(".txt").write_text("".join(rows))
    return describe(folder, names=labels)


def tilted(seed: int) -> tuple[Image.Image, list[scenes.Shape], Callable[[Point], Point]]:
    """A scene that is squashed and turned, so that its shapes have an angle, and where each of its points went."""
    jpeg, shapes = scenes.draw(seed)
    cos, sin = math.cos(0.1 * seed - 0.35), math.sin(0.1 * seed - 0.35)
    middle_x, middle_y = scenes.WIDTH / 2, scenes.HEIGHT / 2

    def moved(point: Point) -> Point:
        x, y = point[0] - middle_x, (point[1] - middle_y) * SQUASH
        return middle_x + x * cos - y * sin, middle_y + x * sin + y * cos

    a, b, d, e = cos, sin, -sin / SQUASH, cos / SQUASH
    back = (a, b, middle_x - a * middle_x - b * middle_y, d, e, middle_y - d * middle_x - e * middle_y)
    image = Image.open(io.BytesIO(jpeg))
    return image.transform(image.size, Image.Transform.AFFINE, back, Image.Resampling.BILINEAR), shapes, moved


def write_tilted(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS:
        tilted(seed)[0].save(folder / f"{seed}.png")
    return folder


def of_task(folder: Path, task: str) -> Path:
    """The tilted scenes, for segment, pose, obb or classify. A scene's class is that of its first shape."""
    for seed in SEEDS:
        image, shapes, moved = tilted(seed)
        small = image.reduce(4)
        rows = "".join(row(scenes.LABELS.index(shape.label), annotation(task, shape, moved)) for shape in shapes)
        for part, copies in (("train", COPIES), ("val", 1)):
            place = folder / part / (shapes[0].label if task == "classify" else "")
            place.mkdir(parents=True, exist_ok=True)
            for copy in range(copies):
                small.save(place / f"{seed}-{copy}.png")
                (place / f"{seed}-{copy}.txt").write_text(rows)
    return folder if task == "classify" else describe(folder, names=scenes.LABELS, kpt_shape=[4, 3])


def annotation(task: str, shape: scenes.Shape, moved: Callable[[Point], Point]) -> list[float]:
    box = [moved(point) for point in corners(shape.box)]
    if task == "pose":
        return centre_and_size(box) + [value for point in box for value in (*fractions([point]), 2)]
    return fractions(box if task == "obb" else [moved(point) for point in outline(shape)])


def corners(box: scenes.Box) -> list[Point]:
    left, top, right, bottom = box
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def outline(shape: scenes.Shape) -> list[Point]:
    left, top, right, bottom = shape.box
    if shape.label == "triangle":
        return [(left, bottom), ((left + right) / 2, top), (right, bottom)]
    if shape.label == "square":
        return corners(shape.box)
    radius = (right - left) / 2
    turns = [step * math.tau / 24 for step in range(24)]
    return [(left + radius * (1 + math.cos(turn)), top + radius * (1 + math.sin(turn))) for turn in turns]


def fractions(points: list[Point]) -> list[float]:
    return [min(1, max(0, value)) for x, y in points for value in (x / scenes.WIDTH, y / scenes.HEIGHT)]


def centre_and_size(points: list[Point]) -> list[float]:
    xs, ys = fractions(points)[::2], fractions(points)[1::2]
    return [(min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, max(xs) - min(xs), max(ys) - min(ys)]


def row(class_id: int, values: list[float]) -> str:
    return " ".join(map(str, [class_id, *values])) + "\n"


def describe(folder: Path, **keys: object) -> Path:
    description = folder / "data.yaml"
    description.write_text(json.dumps({"path": str(folder), "train": "train", "val": "val", **keys}))
    return description
