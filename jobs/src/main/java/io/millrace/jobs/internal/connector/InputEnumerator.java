package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.tasks.internal.settings.JobException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumerator;
import org.apache.flink.connector.kafka.source.enumerator.SplitAndAssignmentStatus;
import org.apache.flink.connector.kafka.source.enumerator.initializer.NoStoppingOffsetsInitializer;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.enumerator.subscriber.KafkaSubscriber;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.admin.AdminClient;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connector's enumerator, with the job's {@link JobCoordinator} beside it. */
final class InputEnumerator extends KafkaSourceEnumerator {
    private final SplitEnumeratorContext<KafkaPartitionSplit> context;
    private final JobCoordinator coordinator;
    private final boolean knowsAllSplits;
    private final boolean hasLostItsBounds;

    private InputEnumerator(
            JobSource<?> source,
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            KafkaSourceEnumState state,
            JobCoordinator coordinator) {
        super(
                new PatientSubscriber(KafkaSubscriber.getTopicListSubscriber(source.topics())),
                new StartingOffsets(source.startupMode(), source.connection(), coordinator),
                source.bounded() ? OffsetsInitializer.latest() : new NoStoppingOffsetsInitializer(),
                propertiesOf(source),
                context,
                source.getBoundedness(),
                state);
        this.context = context;
        this.coordinator = coordinator;
        List<KafkaPartitionSplit> splits =
                state.splits().stream().map(SplitAndAssignmentStatus::split).toList();
        this.knowsAllSplits = source.bounded()
                && splits.stream().map(KafkaPartitionSplit::getTopic).toList().containsAll(source.topics());
        this.hasLostItsBounds = !source.bounded()
                && splits.stream().anyMatch(split -> split.getStoppingOffset().isPresent());
    }

    /** Leaves out of the state the topics that are no longer inputs. */
    static InputEnumerator of(
            JobSource<?> source, SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) {
        KafkaSourceEnumState wanted = new KafkaSourceEnumState(
                state.splits().stream()
                        .filter(entry -> source.topics().contains(entry.split().getTopic()))
                        .map(entry -> source.bounded() ? markedAsBounded(entry) : entry)
                        .collect(Collectors.toSet()),
                state.initialDiscoveryFinished());
        JobCoordinator coordinator = new JobCoordinator(
                source.connection(),
                source.topics(),
                failure -> context.runInCoordinatorThread(() -> {
                    throw failure instanceof JobException ? new SuppressRestartsException(failure) : failure;
                }));
        return new InputEnumerator(source, context, wanted, coordinator);
    }

    @Override
    public void start() {
        coordinator.start();
        super.start();
        if (hasLostItsBounds) {
            throw new SuppressRestartsException(new JobException("this state is a backfill's, and holds no position in"
                    + " the partitions that it has finished. Keep its kafka.bounded-mode, or start without it, from the"
                    + " group's offsets."));
        }
    }

    /** The connector ends a bounded job only when it finds new partitions, and a restored one finds none (FLINK-31006). */
    @Override
    public void addReader(int subtask) {
        super.addReader(subtask);
        if (knowsAllSplits) {
            context.signalNoMoreSplits(subtask);
        }
    }

    @Override
    public void handleSourceEvent(int subtask, SourceEvent event) {
        if (event instanceof InputReader.CheckpointOffsets reader) {
            coordinator.offsetsAt(reader.checkpointId(), reader.offsets());
        }
    }

    @Override
    public void close() {
        try {
            coordinator.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        super.close();
    }

    /** For the state of a live job that becomes a backfill. Each reader finds the true ends of the splits that it has. */
    private static SplitAndAssignmentStatus markedAsBounded(SplitAndAssignmentStatus entry) {
        KafkaPartitionSplit split = entry.split();
        return new SplitAndAssignmentStatus(
                new KafkaPartitionSplit(
                        split.getTopicPartition(),
                        split.getStartingOffset(),
                        split.getStoppingOffset().orElse(Long.MAX_VALUE)),
                entry.assignmentStatus());
    }

    private static Properties propertiesOf(JobSource<?> source) {
        // Closing waits for the call under way, and Flink fails a job whose enumerator takes a minute to close.
        Properties properties = AdminSession.withTimeout(source.connection().consumer(), Duration.ofSeconds(20));
        properties.setProperty(
                ConsumerConfig.GROUP_ID_CONFIG, source.connection().job().groupId());
        properties.setProperty(KafkaSourceOptions.CLIENT_ID_PREFIX.key(), source.clientIdPrefix());
        String discovery = KafkaSourceOptions.PARTITION_DISCOVERY_INTERVAL_MS.key();
        properties.setProperty(discovery, source.bounded() ? "-1" : properties.getProperty(discovery, "10000"));
        return properties;
    }

    /** Once the partitions are known, a broker or a topic that is away for a while is no reason to restart the job. */
    private static final class PatientSubscriber implements KafkaSubscriber {
        private static final long serialVersionUID = 1L;
        private static final Logger LOG = LoggerFactory.getLogger(InputEnumerator.class);

        private final KafkaSubscriber topics;
        private Set<TopicPartition> known = Set.of();

        PatientSubscriber(KafkaSubscriber topics) {
            this.topics = topics;
        }

        @Override
        public Set<TopicPartition> getSubscribedTopicPartitions(AdminClient admin) {
            try {
                known = topics.getSubscribedTopicPartitions(admin);
            } catch (RuntimeException e) {
                RetriableException passing = ExceptionUtils.findThrowable(e, RetriableException.class)
                        .filter(cause -> !known.isEmpty())
                        .orElseThrow(() -> e);
                LOG.warn(
                        "The job waits: {}.",
                        passing instanceof TimeoutException ? "Kafka does not answer" : "an input topic is missing");
            }
            return known;
        }
    }
}
