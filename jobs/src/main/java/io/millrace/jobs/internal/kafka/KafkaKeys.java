package io.millrace.jobs.internal.kafka;

import io.millrace.jobs.internal.connector.RecordAddress;
import io.millrace.jobs.internal.connector.StartupMode;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.base.DeliveryGuarantee;

/** The job file's keys under {@code kafka} that every task has. */
public final class KafkaKeys {
    /** Where a job ends. */
    enum BoundedMode {
        UNBOUNDED,
        LATEST_OFFSET
    }

    private static final ValueType<String> TOPIC =
            ValueType.matching("a topic name of letters, digits, '.', '_' and '-'", "[a-zA-Z0-9._-]{1,249}");

    static final Setting<List<String>> BOOTSTRAP_SERVERS = Setting.required(
            "kafka.bootstrap-servers",
            ValueType.matching("host:port", "\\S+:[0-9]{1,5}|\\S*\\$\\{\\w+\\}\\S*")
                    .list(),
            "The brokers to connect to first.");
    static final Setting<List<String>> INPUT = Setting.required("kafka.input", TOPIC.list(), "The topics to read.");
    static final Setting<String> OUTPUT = Setting.required("kafka.output", TOPIC, "The topic for results.");
    static final Setting<String> DEAD_LETTERS = Setting.optional(
            "kafka.dead-letters", TOPIC, "the first input + `.dead`", "The topic for records that have no result.");
    static final Setting<String> EVENTS = Setting.optional(
            "kafka.events", TOPIC, "the output + `.events`", "The topic for the events of [tracks](cameras.md).");
    static final Setting<StartupMode> STARTUP_MODE = Setting.withDefault(
            "kafka.startup-mode",
            ValueType.oneOf(StartupMode.class),
            "group-offsets",
            "Where to begin. A group without offsets begins at the earliest. Restored state wins over all three.");
    static final Setting<BoundedMode> BOUNDED_MODE = Setting.withDefault(
            "kafka.bounded-mode",
            ValueType.oneOf(BoundedMode.class),
            "unbounded",
            "`latest-offset` ends the job at the offsets that it saw at its start: a backfill.");
    static final Setting<DeliveryGuarantee> DELIVERY_GUARANTEE = Setting.withDefault(
            "kafka.delivery-guarantee",
            ValueType.oneOf(
                    List.of(DeliveryGuarantee.EXACTLY_ONCE, DeliveryGuarantee.AT_LEAST_ONCE),
                    DeliveryGuarantee::toString),
            DeliveryGuarantee.EXACTLY_ONCE,
            "Changes only the sink. Exactly-once results show at each checkpoint; at-least-once results show at once,"
                    + " and may be repeated after a failure.");
    static final Setting<List<String>> SKIP_UNREADABLE = Setting.optional(
            "kafka.skip-unreadable",
            ValueType.matching("TOPIC:PARTITION:OFFSET", RecordAddress.FORM).list(),
            "none",
            "Records that Kafka's own client cannot unpack, to pass over as lost input. The job names one when it ends"
                    + " on it.");
    static final Setting<String> GROUP_ID = Setting.optional(
            "kafka.group-id",
            ValueType.TEXT,
            "`millrace-` + the name",
            "The consumer group that offsets go to. No other running job or client may use it.");
    static final Setting<String> TRANSACTIONAL_ID_PREFIX = Setting.optional(
            "kafka.transactional-id-prefix",
            ValueType.TEXT,
            "`millrace-` + the name",
            "The start of the sink's transactional ids. No two running jobs may share it.");
    static final Setting<Boolean> CHECK = Setting.withDefault(
            "kafka.check",
            ValueType.FLAG,
            true,
            "Checks the broker and the topics before submission. Turn it off for a client that cannot reach the"
                    + " broker.");
    static final Setting<Map<String, String>> PROPERTIES = Setting.optional(
            "kafka.properties",
            ValueType.PROPERTIES,
            "none",
            "Properties for all Kafka clients, such as SASL and TLS. `${NAME}` is read from the environment where each"
                    + " client starts.");
    static final Setting<Map<String, String>> CONSUMER =
            Setting.optional("kafka.consumer", ValueType.PROPERTIES, "none", "Properties for the source alone.");
    static final Setting<Map<String, String>> PRODUCER =
            Setting.optional("kafka.producer", ValueType.PROPERTIES, "none", "Properties for the sink alone.");

    public static final List<Setting<?>> ALL = List.of(
            BOOTSTRAP_SERVERS,
            INPUT,
            OUTPUT,
            DEAD_LETTERS,
            EVENTS,
            STARTUP_MODE,
            BOUNDED_MODE,
            DELIVERY_GUARANTEE,
            SKIP_UNREADABLE,
            GROUP_ID,
            TRANSACTIONAL_ID_PREFIX,
            CHECK,
            PROPERTIES,
            CONSUMER,
            PRODUCER);

    private KafkaKeys() {}
}
