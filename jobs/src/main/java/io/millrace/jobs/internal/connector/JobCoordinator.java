package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.GroupLease;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The part of a job that lives in the JobManager, beside its source's enumerator. It holds the job's leases, and commits
 * a checkpoint's offsets to the group only when every sink subtask has committed that checkpoint's results. So a job that
 * starts from its group's offsets never passes over a result that was aborted.
 */
final class JobCoordinator implements AutoCloseable {
    /** How {@link SinkProgress}, which Flink also runs in the JobManager, finds the coordinator. */
    private static final Map<String, JobCoordinator> BY_SUBMISSION = new ConcurrentHashMap<>();

    private final String submission;
    private final List<GroupLease> leases;
    private final NavigableMap<Long, Map<TopicPartition, OffsetAndMetadata>> offsetsByCheckpoint = new TreeMap<>();

    JobCoordinator(Connection connection, List<String> topics, Consumer<RuntimeException> onFailure) {
        submission = connection.submission();
        leases = connection.job().leasedGroups().stream()
                .map(group ->
                        new GroupLease(connection.job(), group, submission, topics, connection.consumer(), onFailure))
                .toList();
    }

    /** Flink closes only an enumerator that it has started, so the leases are not taken before. */
    void start() {
        leases.forEach(GroupLease::start);
        BY_SUBMISSION.put(submission, this);
    }

    /** Empty while the job's enumerator is being started or replaced. */
    static Optional<JobCoordinator> of(String submission) {
        return Optional.ofNullable(BY_SUBMISSION.get(submission));
    }

    boolean holdsLeases() {
        return leases.stream().allMatch(GroupLease::isGranted);
    }

    /** Takes note of where one reader stood at a checkpoint. */
    synchronized void offsetsAt(long checkpointId, Map<TopicPartition, Long> offsets) {
        Map<TopicPartition, OffsetAndMetadata> all =
                offsetsByCheckpoint.computeIfAbsent(checkpointId, id -> new HashMap<>());
        offsets.forEach((partition, offset) -> all.put(partition, new OffsetAndMetadata(offset)));
    }

    synchronized void resultsCommittedThrough(long checkpointId) {
        Map<Long, Map<TopicPartition, OffsetAndMetadata>> due = offsetsByCheckpoint.headMap(checkpointId, true);
        Map<TopicPartition, OffsetAndMetadata> latest = new HashMap<>();
        due.values().forEach(latest::putAll);
        due.clear();
        if (!latest.isEmpty()) {
            CompletableFuture<Boolean> unused = commit(latest);
        }
    }

    /** Commits offsets to the job's group. The future tells whether the broker took them. */
    CompletableFuture<Boolean> commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        return leases.get(0).commit(offsets);
    }

    @Override
    public void close() throws InterruptedException {
        BY_SUBMISSION.remove(submission, this);
        for (GroupLease lease : leases) {
            lease.close();
        }
    }
}
