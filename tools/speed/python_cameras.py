"""What a user would write for cameras instead of Millrace: PyAV, OpenVINO and ByteTrack in a consumer loop.

Usage: python_cameras.py MODEL FPS SERVERS INPUT OUTPUT PARTITION...

The model is YOLO from v8 on. Delivery is at least once, and tracks are lost with the process.
"""

import io
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import av
import cv2
import numpy as np
import openvino
import supervision
from confluent_kafka import Consumer, Producer, TopicPartition
from python_loop import detect

WEAK_SCORE = 0.1


def taken(clip: bytes, start_ms: int, fps: float) -> Iterator[tuple[int, Any]]:
    """The first frame of each step of time, with its timestamp. Only these are converted to RGB."""
    with av.open(io.BytesIO(clip)) as container:
        stream = container.streams.video[0]
        stream.thread_count = 1
        first, last_step = None, None
        for frame in container.decode(stream):
            first = frame.time if first is None else first
            timestamp = start_ms + round(1000 * (frame.time - first))
            if (step := int(timestamp * fps / 1000)) != last_step:
                last_step = step
                yield timestamp, frame.to_ndarray(format="bgr24")


def tracked(tracker: Any, found: list[dict[str, Any]]) -> Any:
    boxes = np.array([one["box"] for one in found]).reshape(-1, 4)
    return tracker.update_with_detections(
        supervision.Detections(
            xyxy=np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]),
            confidence=np.array([one["score"] for one in found]),
            class_id=np.array([one["classId"] for one in found], int),
        )
    )


def main(model: str, fps: str, servers: str, source: str, sink: str, *partitions: str) -> None:
    cv2.setNumThreads(1)
    settings = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": "f32", "ENABLE_CPU_PINNING": False}
    network = openvino.Core().read_model(model)
    if network.is_dynamic():
        network.reshape([1, 3, 640, 640])
    request = openvino.Core().compile_model(network, "CPU", settings).create_infer_request()
    size = list(network.input().shape)[2:]

    def run(tensor: Any) -> Any:
        return request.infer([tensor], share_inputs=True, share_outputs=True)[0]

    trackers: dict[bytes, Any] = defaultdict(lambda: supervision.ByteTrack(frame_rate=float(fps)))
    lines: dict[bytes, Any] = defaultdict(
        lambda: supervision.LineZone(supervision.Point(300, 0), supervision.Point(300, 4000))
    )
    consumer = Consumer({"bootstrap.servers": servers, "group.id": sink, "auto.offset.reset": "earliest"})
    consumer.assign([TopicPartition(source, int(number)) for number in partitions])
    producer = Producer({"bootstrap.servers": servers})
    while True:
        if message := consumer.poll(1):
            camera = message.key()
            for timestamp, picture in taken(message.value(), message.timestamp()[1], float(fps)):
                objects = tracked(trackers[camera], detect(run, size, picture, WEAK_SCORE))
                for direction, crossed in zip(("in", "out"), lines[camera].trigger(objects), strict=True):
                    for track in objects.tracker_id[crossed]:
                        event = {"direction": direction, "trackId": int(track), "timestamp": timestamp}
                        producer.produce(f"{sink}.events", json.dumps(event), camera)
                result = {"boxes": objects.xyxy.tolist(), "trackIds": objects.tracker_id.tolist()}
                producer.produce(sink, json.dumps(result), camera, timestamp=timestamp)
                producer.poll(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
