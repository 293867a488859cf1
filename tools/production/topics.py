"""Kafka as the trials see it, through a client that is not Java's."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from confluent_kafka import Consumer, IsolationLevel, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

from servers import PATIENCE_S, Stalled, until

PARTITIONS = 8


def client(servers: str) -> dict[str, Any]:
    # A client would log each attempt to reach a broker that a trial has killed.
    return {"bootstrap.servers": servers, "log_level": 0, "reconnect.backoff.max.ms": 500}


class Reader:
    """Gathers a topic's records from its start."""

    def __init__(
        self, stack: ExitStack, servers: str, topic: str, isolation: str, partitions: int = PARTITIONS
    ) -> None:
        self.topic = topic
        self.records: list[Any] = []
        settings = {"group.id": "trials", "enable.auto.commit": False, "isolation.level": isolation}
        self.consumer = Consumer({**client(servers), **settings})
        stack.callback(self.consumer.close)
        self.consumer.assign([TopicPartition(topic, partition, 0) for partition in range(partitions)])

    def read(self, seconds: float = 0.1) -> list[Any]:
        self.records += [record for record in self.consumer.consume(100_000, seconds) if not record.error()]
        return self.records

    def wait_until(self, done: Callable[[list[Any]], bool]) -> list[Any]:
        """Reads on for as long as records keep coming."""
        while not done(self.records):
            until(f"more than {len(self.records)} records in {self.topic}", self.grows, 0)
        return self.records

    def wait_for(self, count: int) -> list[Any]:
        return self.wait_until(lambda records: len(records) >= count)

    def grows(self) -> bool:
        before = len(self.records)
        return len(self.read()) > before


class Topics:
    """One job's input, output, events and dead letters. A result's timestamp is when the broker took it."""

    def __init__(self, stack: ExitStack, servers: str, name: str) -> None:
        self.stack, self.servers = stack, servers
        self.input, self.output, self.dead_letters = name, f"{name}.out", f"{name}.dead"
        self.events = f"{self.output}.events"
        self.admin = AdminClient(client(servers))
        stamped = NewTopic(self.output, PARTITIONS, config={"message.timestamp.type": "LogAppendTime"})
        plain = [NewTopic(topic, PARTITIONS) for topic in [self.input, self.dead_letters, self.events]]
        for made in self.admin.create_topics([stamped, *plain]).values():
            made.result(PATIENCE_S)
        self.producer = Producer({**client(servers), "enable.idempotence": True, "message.max.bytes": 32 << 20})
        self.committed = self.reader(self.output)

    def reader(self, topic: str, isolation: str = "read_committed") -> Reader:
        return Reader(self.stack, self.servers, topic, isolation)

    def send(self, turn: int, key: str, value: bytes, headers: dict[str, Any] | None = None) -> None:
        self.producer.produce(self.input, value, key, partition=turn % PARTITIONS, headers=headers or {})

    def flush(self) -> None:
        if self.producer.flush(PATIENCE_S):
            raise Stalled(f"the broker did not take the records for {self.input}")

    def open_transactions(self) -> set[tuple[int, int]]:
        """The partition and offset of each partition's first result that is neither committed nor aborted."""
        # A commit that has reached the broker takes a moment to reach the partitions.
        time.sleep(1)
        stable, written = self.ends(IsolationLevel.READ_COMMITTED), self.ends(IsolationLevel.READ_UNCOMMITTED)
        return stable - written

    def has_committed(self, places: set[tuple[int, int]]) -> bool:
        return any((result.partition(), result.offset()) in places for result in self.committed.records)

    def ends(self, isolation: Any) -> set[tuple[int, int]]:
        wanted = {TopicPartition(self.output, partition): OffsetSpec.latest() for partition in range(PARTITIONS)}
        replies = self.admin.list_offsets(wanted, isolation_level=isolation)
        return {(place.partition, reply.result(PATIENCE_S).offset) for place, reply in replies.items()}
