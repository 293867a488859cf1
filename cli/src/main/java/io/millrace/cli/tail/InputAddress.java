package io.millrace.cli.tail;

import com.fasterxml.jackson.databind.JsonNode;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Where an input record is. Its timestamp tells it from a record at the same place in a topic that was made anew. */
public record InputAddress(TopicPartition partition, long offset, long timestampMs) {
    public static InputAddress of(ConsumerRecord<?, ?> record) {
        return new InputAddress(
                new TopicPartition(record.topic(), record.partition()), record.offset(), record.timestamp());
    }

    /** The input that a picture's result came from. */
    public static InputAddress ofResult(JsonNode result) {
        JsonNode source = result.path("source");
        return new InputAddress(
                new TopicPartition(
                        source.path("topic").asText(), source.path("partition").asInt()),
                source.path("offset").asLong(),
                source.path("timestamp").asLong());
    }

    public boolean isAfter(InputAddress other) {
        return partition.equals(other.partition) ? offset > other.offset : timestampMs > other.timestampMs;
    }
}
