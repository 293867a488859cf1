package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.TransactionalId;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * What a checkpoint holds of a transaction that was written and not yet committed.
 *
 * @param spans where its records are, in the order of their offsets; none if Flink's connector wrote it
 */
record Transaction(String id, long producerId, short epoch, Map<TopicPartition, List<Span>> spans) {
    String repairId() {
        return TransactionalId.ofRepair(id, producerId, epoch);
    }

    long recordCount() {
        return spans.values().stream()
                .flatMap(List::stream)
                .mapToLong(Span::count)
                .sum();
    }
}
