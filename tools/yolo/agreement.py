"""Compares a result of `millrace predict` with Ultralytics' own result for the same picture."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

import predictions

MIN_BOX_IOU = 0.95
MIN_MASK_IOU = 0.9
MAX_POINT_PIXELS = 2
MAX_SCORE_ERROR = 0.01
MIN_SCORE = 0.25


class Agreement:
    """The worst figures over the pictures of one export."""

    def __init__(self) -> None:
        self.compared = 0
        self.unmatched = 0
        self.box_iou = 1.0
        self.mask_iou = 1.0
        self.point_pixels = 0.0
        self.score_error = 0.0

    def holds(self) -> bool:
        return (
            self.compared > 0
            and self.unmatched == 0
            and self.box_iou >= MIN_BOX_IOU
            and self.mask_iou >= MIN_MASK_IOU
            and self.point_pixels <= MAX_POINT_PIXELS
            and self.score_error <= MAX_SCORE_ERROR
        )

    def __str__(self) -> str:
        return ", ".join(f"{name} {value:.4g}" for name, value in vars(self).items())

    def add(self, ours: dict[str, Any], theirs: Any) -> None:
        if theirs.probs is not None:
            self.unmatched += ours["classes"][0]["label"] != theirs.names[theirs.probs.top1]
            for found in ours["classes"]:
                self.add_score(found["score"], float(theirs.probs.data[found["classId"]]))
            return
        left = list(ours["detections"])
        for expected in detections(theirs):
            twins = [found for found in left if found["label"] == expected["label"]]
            twin = max(twins, key=lambda found: predictions.iou(found["box"], expected["box"]), default=None)
            if twin is None or predictions.iou(twin["box"], expected["box"]) < 0.5:
                self.unmatched += is_clear(expected)
            else:
                left.remove(twin)
                self.add_pair(twin, expected)
        self.unmatched += sum(map(is_clear, left))

    def add_score(self, ours: float, theirs: float) -> None:
        self.compared += 1
        self.score_error = max(self.score_error, abs(ours - theirs))

    def add_pair(self, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        self.add_score(ours["score"], theirs["score"])
        self.box_iou = min(self.box_iou, predictions.iou(ours["box"], theirs["box"]))
        if "mask" in theirs:
            self.mask_iou = min(self.mask_iou, mask_iou(ours["polygons"], theirs["mask"]))
        for key in {"keypoints", "corners"} & theirs.keys():
            errors = np.array(ours[key]) - theirs[key]
            self.point_pixels = max(self.point_pixels, np.hypot(errors[:, 0], errors[:, 1]).max())
            self.score_error = max(self.score_error, np.abs(errors[:, 2:]).max(initial=0))


def is_clear(detection: dict[str, Any]) -> bool:
    """Whether the score is so far above the threshold that both sides must report the object."""
    return bool(detection["score"] > MIN_SCORE + MAX_SCORE_ERROR)


def detections(result: Any) -> Iterator[dict[str, Any]]:
    from ultralytics.utils.ops import scale_masks

    boxes = result.boxes if result.obb is None else result.obb
    for i in range(len(boxes)):
        found = {"label": result.names[int(boxes.cls[i])], "score": float(boxes.conf[i]), "box": boxes.xyxy[i].tolist()}
        if result.obb is not None:
            found["corners"] = boxes.xyxyxyxy[i].numpy()
        if result.keypoints is not None:
            found["keypoints"] = result.keypoints.data[i].numpy()
        if result.masks is not None:
            mask = scale_masks(result.masks.data[None, i : i + 1].float(), result.orig_shape)
            found["mask"] = mask[0, 0].numpy() > 0.5
        yield found


def mask_iou(polygons: list[list[list[float]]], mask: Any) -> float:
    """A pixel is ours if its centre lies in an odd number of the polygons."""
    ours = np.zeros(mask.shape, bool)
    for polygon in polygons:
        outline = np.array(polygon, np.float32)
        left, top, width, height = cv2.boundingRect(outline)
        for y in range(top, min(top + height, mask.shape[0])):
            for x in range(left, min(left + width, mask.shape[1])):
                ours[y, x] ^= cv2.pointPolygonTest(outline, (x + 0.5, y + 0.5), False) > 0
    return float((ours & mask).sum() / (ours | mask).sum())
