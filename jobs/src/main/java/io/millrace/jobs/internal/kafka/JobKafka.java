package io.millrace.jobs.internal.kafka;

import io.millrace.tasks.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TransactionNamingStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;

/** Both ends of one job in Kafka. The operators' uids are in savepoints, and never change. */
public final class JobKafka {
    private final String job;
    private final Settings settings;
    private final JobTopics topics;
    private final KafkaClients clients;

    /** Checks what can be checked without a broker, or throws a {@link JobException}. */
    public JobKafka(String job, Settings settings) {
        this.job = job;
        this.settings = settings;
        this.topics = JobTopics.of(settings);
        this.clients = new KafkaClients(settings);
    }

    public JobTopics topics() {
        return topics;
    }

    public KafkaClients clients() {
        return clients;
    }

    public String groupId() {
        return settings.find(KafkaKeys.GROUP_ID).orElse("millrace-" + job);
    }

    public String transactionalIdPrefix() {
        return settings.find(KafkaKeys.TRANSACTIONAL_ID_PREFIX).orElse("millrace-" + job);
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
        return BrokerCheck.ask(clients, broker -> broker.ensureTopics(names));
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
            warnings.addAll(BrokerCheck.ask(clients, broker -> broker.checkJob(topics, parallelism)));
        }
        return warnings;
    }

    /** The broker and the topics as they are now, with the missing ones created as by {@link #ensureTopics}. */
    public Origin origin() {
        return BrokerCheck.ask(clients, broker -> broker.origin(topics, isBounded()));
    }

    /** Returns if the broker answers within its time limit, and otherwise throws a {@link JobException}. */
    public void requireBroker() {
        ensureTopics(List.of());
    }

    /** Deletes the group's offsets, so that a job that is started over does not go back to them after a crash. */
    public void forgetOffsets() {
        BrokerCheck.ask(clients, broker -> broker.deleteGroup(groupId()));
    }

    public DataStream<KafkaRecord> read(StreamExecutionEnvironment env) {
        KafkaSourceBuilder<KafkaRecord> builder = KafkaSource.<KafkaRecord>builder()
                .setProperties(clients.consumer())
                .setGroupId(groupId())
                .setTopics(topics.inputs())
                .setStartingOffsets(startingOffsets())
                .setDeserializer(new Untouched());
        return env.fromSource(
                        new PositionTrackingSource<>(
                                isBounded()
                                        ? new EndingSource<>(builder.setBounded(OffsetsInitializer.latest())
                                                .build())
                                        : builder.build()),
                        WatermarkStrategy.noWatermarks(),
                        String.join(", ", topics.inputs()),
                        TypeInformation.of(KafkaRecord.class))
                .uid("millrace-source");
    }

    public void write(DataStream<OutputRecord> replies) {
        KafkaSink<OutputRecord> sink = KafkaSink.<OutputRecord>builder()
                .setKafkaProducerConfig(clients.producer())
                .setRecordSerializer(new ReplySchema(job, topics, clients.producer()))
                .setDeliveryGuarantee(settings.get(KafkaKeys.DELIVERY_GUARANTEE))
                .setTransactionalIdPrefix(transactionalIdPrefix())
                // POOLING spares the broker an id a checkpoint. But in connector 5.0 a restore can leave a reused id's
                // transaction open, which stalls readers until it times out (FLINK-40626), and it aborts the
                // transactions of any job whose prefix starts with ours. A job can move to POOLING, and never back.
                .setTransactionNamingStrategy(TransactionNamingStrategy.INCREMENTING)
                .build();
        replies.sinkTo(new WatchedSink(sink, clients.producer()))
                .name(topics.output())
                .uid("millrace-sink");
    }

    @SuppressWarnings("deprecation") // The connector takes no other type.
    private OffsetsInitializer startingOffsets() {
        return switch (settings.get(KafkaKeys.STARTUP_MODE)) {
            case GROUP_OFFSETS -> OffsetsInitializer.committedOffsets(OffsetResetStrategy.EARLIEST);
            case EARLIEST_OFFSET -> OffsetsInitializer.earliest();
            case LATEST_OFFSET -> OffsetsInitializer.latest();
        };
    }

    /** Passes each record on whole, so that nothing in it can fail the source. */
    private record Untouched() implements KafkaRecordDeserializationSchema<KafkaRecord> {
        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<KafkaRecord> out) {
            out.collect(KafkaRecord.of(record));
        }

        @Override
        public TypeInformation<KafkaRecord> getProducedType() {
            return TypeInformation.of(KafkaRecord.class);
        }
    }
}
