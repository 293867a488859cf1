package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AdminSession;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.common.TopicPartition;

/**
 * The records that a reader has still to fetch. The consumer's own lag dates from each partition's last fetch, which
 * behind a slow model is minutes old, so this asks the broker.
 */
final class Backlog {
    static final Duration TRUSTED_FOR = Duration.ofSeconds(1);

    private final AdminSession broker;
    private Map<TopicPartition, ListOffsetsResultInfo> ends = Map.of();
    private long dueAtNanos = System.nanoTime();

    Backlog(AdminSession broker) {
        this.broker = broker;
    }

    long behind(Collection<Position> positions) {
        if (System.nanoTime() - dueAtNanos >= 0) {
            refresh(positions);
        }
        return positions.stream().mapToLong(this::behind).sum();
    }

    private long behind(Position position) {
        ListOffsetsResultInfo end = ends.get(position.partition());
        return end == null ? 0 : Math.max(0, Math.min(end.offset(), position.stoppingOffset()) - position.nextOffset());
    }

    private void refresh(Collection<Position> positions) {
        Map<TopicPartition, ListOffsetsResultInfo> answers =
                broker.endsOf(positions.stream().map(Position::partition).toList(), Duration.ofSeconds(1));
        // While the broker is away its last answer stands.
        ends = answers.isEmpty() ? ends : answers;
        // A partition without a leader must not slow the others down for a metric's sake.
        Duration pause = answers.size() == positions.size() ? TRUSTED_FOR : Duration.ofSeconds(30);
        dueAtNanos = System.nanoTime() + pause.toNanos();
    }
}
