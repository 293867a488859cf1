"""Scores JSON payments with a 100-tree forest, from Kafka to Kafka and exactly once: by a job, and by Python loops.

Usage: python tools/bench_fields.py [--records 1000000] [--millrace COMMAND]

Each scorer is held to one core, so this needs Linux. Its rate is records per second of its own CPU time, taken after a
warm-up. Needs confluent-kafka, psutil, scikit-learn, skl2onnx and pandas beside tools/requirements.txt.
"""

import argparse
import json
import multiprocessing
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import quiet  # noqa: F401

import numpy as np
import onnxruntime
import psutil
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

import train_fraud_model as fraud
from servers import PATIENCE_S, Broker, Run

ROOT = Path(__file__).resolve().parent.parent
INPUT = "payments"
CORE = max(os.sched_getaffinity(0))
COMMIT_S = 2


def python_loop(servers: str, model: Path, output: str, batch: int) -> None:
    """What one would write without Flink. It commits as often as the job checkpoints."""
    os.sched_setaffinity(0, {CORE})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    consumer = Consumer({"bootstrap.servers": servers, "group.id": output, "enable.auto.commit": False})
    consumer.assign([TopicPartition(INPUT, 0, 0)])
    producer = Producer({"bootstrap.servers": servers, "transactional.id": output, "queue.buffering.max.messages": 0})
    producer.init_transactions()
    while True:
        producer.begin_transaction()
        deadline = time.monotonic() + COMMIT_S
        while time.monotonic() < deadline and (messages := consumer.consume(batch, 1)):
            records = [json.loads(message.value()) for message in messages]
            inputs = {name: np.array([[record[name]] for record in records], np.float32) for name in fraud.NUMBERS}
            inputs["channel"] = np.array([[record["channel"]] for record in records], object)
            for message, record, label, chances in zip(messages, records, *session.run(None, inputs), strict=True):
                result = {"record": record, "outputs": {"output_label": label, "output_probability": chances}}
                producer.produce(output, json.dumps(result), message.key())
        producer.send_offsets_to_transaction(
            consumer.position(consumer.assignment()), consumer.consumer_group_metadata()
        )
        producer.commit_transaction()


def create_topics(servers: str, *topics: str) -> None:
    admin = AdminClient({"bootstrap.servers": servers})
    for created in admin.create_topics([NewTopic(topic, 1) for topic in topics]).values():
        created.result()


def send_payments(servers: str, count: int) -> None:
    producer = Producer({"bootstrap.servers": servers, "queue.buffering.max.messages": 0})
    for number, line in enumerate(fraud.json_lines(count).splitlines()):
        producer.produce(INPUT, line, str(number % 1000))
    producer.flush()


def rate(name: str, pid: int, servers: str, output: str, count: int) -> float:
    """Prints the rate and the memory for each fifth of the records, and gives the rate over the last three."""
    scorer = psutil.Process(pid)
    watcher = Consumer({"bootstrap.servers": servers, "group.id": "watcher", "isolation.level": "read_uncommitted"})

    def reach(target: int) -> tuple[int, float]:
        while (done := watcher.get_watermark_offsets(TopicPartition(output, 0), PATIENCE_S)[1]) < target:
            if scorer.status() == psutil.STATUS_ZOMBIE:
                raise SystemExit(f"{name} has ended")
            time.sleep(0.1)
        return done, sum(scorer.cpu_times()[:2])

    marks = [reach(1)]
    for fifth in range(1, 6):
        marks.append(reach(count * fifth // 5))
        records, seconds = np.subtract(marks[-1], marks[-2])
        resident_mib = scorer.memory_info().rss >> 20
        print(f"{name}, at {marks[-1][0]}: {records / max(seconds, 0.01):.0f} a second, {resident_mib} MiB", flush=True)
    watcher.close()
    records, seconds = np.subtract(marks[-1], marks[2])
    return float(records / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--millrace", default=str(ROOT / "millrace"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        model = folder / "forest.onnx"
        model.write_bytes(fraud.export(fraud.train(trees=100, depth=8)))
        servers = Broker(stack, [options.millrace], folder).greeting
        create_topics(servers, INPUT, "job", "loop", "batches")
        send_payments(servers, options.records)

        job_file = folder / "fraud.yaml"
        job_file.write_text((ROOT / "config/fraud.yaml").read_text())
        settings = {"model": model, "kafka.bootstrap-servers": servers, "kafka.output": "job"}
        pairs = [f"--set={key}={value}" for key, value in settings.items()]
        run = Run(stack, ["taskset", "-c", CORE, options.millrace], job_file, *pairs)
        job = rate("the job", run.process.pid, servers, "job", options.records)
        run.stop()

        for output, batch, share in [("loop", 1, 8), ("batches", 128, 2)]:
            loop = multiprocessing.get_context("spawn").Process(
                target=python_loop, args=(servers, model, output, batch)
            )
            loop.start()
            stack.callback(loop.kill)
            python = rate(f"Python, {batch} at a time", loop.pid or 0, servers, output, options.records // share)
            loop.kill()
            print(f"the job: {job:.0f} a second; Python, {batch} at a time: {python:.0f}; ratio {job / python:.2f}")


if __name__ == "__main__":
    main()
