"""What a user would write instead of Millrace: YOLOv8 in a consumer loop, at least once.

Usage: python_loop.py MODEL.onnx SERVERS INPUT OUTPUT PARTITION...
"""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import json
import sys
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
import onnxruntime
from confluent_kafka import Consumer, Producer, TopicPartition

MIN_SCORE, IOU = 0.25, 0.7


def detect(run: Callable[[Any], Any], size: list[int], picture: Any, min_score: float) -> list[dict[str, Any]]:
    height, width = size
    scale = min(height / picture.shape[0], width / picture.shape[1])
    inner = cv2.resize(picture, None, fx=scale, fy=scale)
    top, left = (height - inner.shape[0]) // 2, (width - inner.shape[1]) // 2
    canvas = np.full((height, width, 3), 114, np.uint8)
    canvas[top : top + inner.shape[0], left : left + inner.shape[1]] = inner
    output = run(cv2.dnn.blobFromImage(canvas, 1 / 255, swapRB=True))[0]
    cells = output[:, output[4:].max(axis=0) > min_score].T
    scores, classes = cells[:, 4:].max(axis=1), cells[:, 4:].argmax(axis=1)
    boxes = np.hstack([cells[:, :2] - cells[:, 2:4] / 2 - (left, top), cells[:, 2:4]]) / scale
    kept = cv2.dnn.NMSBoxesBatched(boxes.tolist(), scores.tolist(), classes.tolist(), min_score, IOU)
    return [{"classId": int(classes[i]), "score": float(scores[i]), "box": boxes[i].tolist()} for i in kept]


def main(model: str, servers: str, source: str, sink: str, *partitions: str) -> None:
    cv2.setNumThreads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    spec = session.get_inputs()[0]
    size = [length if isinstance(length, int) else 640 for length in spec.shape[2:]]
    consumer = Consumer({"bootstrap.servers": servers, "group.id": sink, "auto.offset.reset": "earliest"})
    consumer.assign([TopicPartition(source, int(number)) for number in partitions])
    producer = Producer({"bootstrap.servers": servers})
    while True:
        if message := consumer.poll(1):
            picture = cv2.imdecode(np.frombuffer(message.value(), np.uint8), cv2.IMREAD_COLOR)
            found = detect(lambda tensor: session.run(None, {spec.name: tensor})[0], size, picture, MIN_SCORE)
            producer.produce(sink, json.dumps(found), message.key())
            producer.poll(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
