package io.millrace.jobs.internal.kafka;

import io.millrace.jobs.internal.broker.AbandonedTransactions;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.JobIdentity;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.jobs.internal.connector.Connection;
import io.millrace.jobs.internal.connector.JobSink;
import io.millrace.jobs.internal.connector.JobSource;
import io.millrace.jobs.internal.connector.RecordAddress;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;

/** Both ends of one job in Kafka. The operators' uids are in savepoints, and never change. */
public final class JobKafka {
    private final Settings settings;
    private final JobTopics topics;
    private final KafkaClients clients;
    private final Connection connection;

    /** Checks what can be checked without a broker, or throws a {@link JobException}. */
    public JobKafka(String job, Settings settings) {
        this.settings = settings;
        this.topics = JobTopics.of(settings);
        this.clients = new KafkaClients(settings);
        JobIdentity identity = new JobIdentity(
                job,
                settings.find(KafkaKeys.GROUP_ID).orElse(JobIdentity.DEFAULT_PREFIX + job),
                settings.find(KafkaKeys.TRANSACTIONAL_ID_PREFIX).orElse(JobIdentity.DEFAULT_PREFIX + job));
        this.connection =
                new Connection(identity, UUID.randomUUID().toString(), clients.consumer(), clients.producer());
    }

    public JobTopics topics() {
        return topics;
    }

    public KafkaClients clients() {
        return clients;
    }

    String jobName() {
        return connection.job().name();
    }

    public String groupId() {
        return connection.job().groupId();
    }

    public String transactionalIdPrefix() {
        return connection.job().transactionalIdPrefix();
    }

    /** Whether the job ends by itself. */
    public boolean isBounded() {
        return settings.get(KafkaKeys.BOUNDED_MODE) != KafkaKeys.BoundedMode.UNBOUNDED;
    }

    /**
     * Creates those of the topics that are missing, if the broker creates topics on first use.
     *
     * @return each topic's number of partitions
     * @throws JobException if the broker cannot be reached, or a topic is still missing
     */
    public Map<String, Integer> ensureTopics(List<String> names) {
        return BrokerCheck.ask(clients, topics, broker -> broker.ensureTopics(names));
    }

    /** What a topic takes from the job's producer, or a {@link JobException} if the broker cannot be asked. */
    public TopicRules rulesOf(String topic) {
        try (AdminSession admin = new AdminSession(clients.producer(), Duration.ofMinutes(1))) {
            return OutputEncoder.rulesOf(topic, admin, clients.producer());
        } catch (KafkaException e) {
            throw clients.explain(e);
        }
    }

    /**
     * Makes sure of the broker and the job's topics, unless {@code kafka.check} is off.
     *
     * @return warnings
     * @throws JobException if the job could not run
     */
    public List<String> check(int parallelism) {
        List<String> warnings = new ArrayList<>(clients.warnings());
        if (settings.get(KafkaKeys.CHECK)) {
            warnings.addAll(BrokerCheck.ask(clients, topics, broker -> broker.checkJob(parallelism)));
        }
        return warnings;
    }

    /**
     * Makes sure that no job of this name is running, unless {@code kafka.check} is off. The job checks that again when
     * it starts. After a crash, this waits a few seconds for the dead job's lease to expire.
     *
     * @param hasState whether the job is restored. Then its sink looks for abandoned transactions, once it knows which
     *     the state holds
     * @throws JobException if the job must not start
     */
    public void checkIdentity(boolean hasState) {
        if (settings.get(KafkaKeys.CHECK)) {
            IdentityCheck.ask(clients, check -> {
                check.requireAlone(connection.job());
                if (!hasState) {
                    abandonedTransactions().requireNone(Set.of(), BrokerCheck.TIMEOUT);
                }
                return true;
            });
        }
    }

    /** The same, for a job that is submitted with these Flink options. */
    public void checkIdentity(Configuration options) {
        // With high availability the job's id is fixed, and its main method runs again beside it at each failover.
        if (!options.containsKey("$internal.pipeline.job-id")) {
            checkIdentity(options.contains(StateRecoveryOptions.SAVEPOINT_PATH));
        }
    }

    /**
     * The name under which the broker knows a job that was named after another first input than it has now.
     *
     * @param nameFor the job's default name, for a first input
     */
    public Optional<String> formerName(Function<String, String> nameFor) {
        return settings.get(KafkaKeys.CHECK)
                ? IdentityCheck.ask(clients, check -> check.formerName(connection.job(), topics.inputs(), nameFor))
                : Optional.empty();
    }

    /** Waits a few seconds at most for a job that has ended to commit its offsets and leave its group. */
    public void awaitRelease() {
        IdentityCheck.ask(clients, check -> check.isRunning(connection.job()));
    }

    /** The broker and the topics as they are now, with the missing ones created as by {@link #ensureTopics}. */
    public BrokerIdentity brokerIdentity() {
        return BrokerCheck.ask(clients, topics, broker -> broker.identity(isBounded()));
    }

    /** Returns if the broker answers within its time limit, and otherwise throws a {@link JobException}. */
    public void requireBroker() {
        ensureTopics(List.of());
    }

    /** Deletes the group's offsets, so that a job that is started over does not go back to them after a crash. */
    public void forgetOffsets() {
        BrokerCheck.ask(clients, topics, broker -> broker.deleteGroup(groupId()));
    }

    /**
     * The input of a job file's pipeline.
     *
     * @param keyed whether it has a shuffle, in which an unaligned checkpoint overtakes records
     */
    public DataStream<KafkaRecord> read(StreamExecutionEnvironment env, boolean keyed) {
        boolean overtakes = keyed && env.getCheckpointConfig().isUnalignedCheckpointsEnabled();
        return read(
                env,
                KafkaRecord::of,
                WatermarkStrategy.noWatermarks(),
                TypeInformation.of(KafkaRecord.class),
                overtakes);
    }

    public <T> DataStream<T> read(
            StreamExecutionEnvironment env,
            SerializableFunction<ConsumerRecord<byte[], byte[]>, T> convert,
            WatermarkStrategy<T> watermarks,
            TypeInformation<T> type) {
        return read(env, convert, watermarks, type, false);
    }

    private <T> DataStream<T> read(
            StreamExecutionEnvironment env,
            SerializableFunction<ConsumerRecord<byte[], byte[]>, T> convert,
            WatermarkStrategy<T> watermarks,
            TypeInformation<T> type,
            boolean marksCheckpoints) {
        JobSource<T> source = new JobSource<>(
                connection,
                topics.inputs(),
                settings.get(KafkaKeys.STARTUP_MODE),
                isBounded(),
                settings.find(KafkaKeys.SKIP_UNREADABLE).orElse(List.of()).stream()
                        .map(RecordAddress::parse)
                        .collect(Collectors.toSet()),
                new KafkaInputProbe(settings),
                marksCheckpoints,
                convert);
        return env.fromSource(source, watermarks, String.join(", ", topics.inputs()), type)
                .uid("millrace-source");
    }

    public void write(DataStream<OutputRecord> outputs) {
        JobSink.write(
                outputs,
                connection,
                new OutputEncoder(connection.job().name(), topics, clients.producer()),
                settings.get(KafkaKeys.CHECK) ? abandonedTransactions() : null,
                clients.isExactlyOnce(),
                isBounded());
    }

    private AbandonedTransactions abandonedTransactions() {
        // Jobs with one input share its dead letters by default, so that topic does not identify a job.
        List<String> outputs = topics.written().stream()
                .filter(topic -> !topic.equals(topics.deadLetters()))
                .toList();
        return new AbandonedTransactions(
                connection.job(), clients.consumer(), clients.producer(), topics.inputs(), outputs);
    }
}
