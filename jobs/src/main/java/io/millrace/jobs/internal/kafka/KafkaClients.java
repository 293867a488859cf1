package io.millrace.jobs.internal.kafka;

import io.millrace.engine.internal.support.Spelling;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The properties of a job's Kafka clients, for keys and values of bytes. They name environment variables and hold none
 * of their values: a client that is made from them reads its own environment.
 */
public final class KafkaClients {
    private static final Map<String, String> CONSUMER_DEFAULTS = Map.of(
            "isolation.level",
            "read_committed",
            // Flink queues several polls, so Kafka's 50 MiB and 500 records hold a gigabyte of photographs.
            "fetch.max.bytes",
            String.valueOf(4 << 20),
            "max.poll.records",
            "32",
            // An input that is being deleted and created again must not come back with the broker's defaults.
            "allow.auto.create.topics",
            "false",
            "key.deserializer",
            ByteArrayDeserializer.class.getName(),
            "value.deserializer",
            ByteArrayDeserializer.class.getName());
    private static final Map<String, String> PRODUCER_DEFAULTS = Map.of(
            // Room for the dead letter of a record that is well past the default limit.
            "max.request.size", String.valueOf(64 << 20),
            "buffer.memory", String.valueOf(64 << 20),
            // With Kafka's 16 KiB, a job with small results spends much of its time on requests.
            "batch.size", String.valueOf(128 << 10),
            // Just under a broker's default limit of 15 minutes: the results of a transaction that outlasts it are
            // written again.
            "transaction.timeout.ms", "890000",
            "key.serializer", ByteArraySerializer.class.getName(),
            "value.serializer", ByteArraySerializer.class.getName());
    private static final Map<String, Setting<?>> OWN_KEYS = Map.of(
            "bootstrap.servers", KafkaKeys.BOOTSTRAP_SERVERS,
            "group.id", KafkaKeys.GROUP_ID,
            "auto.offset.reset", KafkaKeys.STARTUP_MODE,
            "transactional.id", KafkaKeys.TRANSACTIONAL_ID_PREFIX);
    private static final List<Setting<Map<String, String>>> GROUPS =
            List.of(KafkaKeys.PROPERTIES, KafkaKeys.CONSUMER, KafkaKeys.PRODUCER);

    private final Settings settings;

    /** Throws a {@link JobException} for the properties that Kafka or the job would refuse. */
    public KafkaClients(Settings settings) {
        this.settings = settings;
        JobException.throwIfAny(eachProperty(KafkaClients::problem));
    }

    /** For a consumer of committed records. It has no group. */
    public Properties consumer() {
        return properties(CONSUMER_DEFAULTS, KafkaKeys.CONSUMER);
    }

    /** For a producer. It has no transactional id. */
    public Properties producer() {
        return properties(PRODUCER_DEFAULTS, KafkaKeys.PRODUCER);
    }

    /** For an admin client, with the source's login. */
    public Properties admin() {
        return properties(Map.of(), KafkaKeys.CONSUMER);
    }

    /** The brokers as they were typed. */
    public String bootstrapServers() {
        return String.join(",", settings.get(KafkaKeys.BOOTSTRAP_SERVERS));
    }

    public boolean isExactlyOnce() {
        return settings.get(KafkaKeys.DELIVERY_GUARANTEE) == DeliveryGuarantee.EXACTLY_ONCE;
    }

    /** How long the broker keeps a transaction open for its checkpoint. Empty if the environment decides. */
    public Optional<Duration> transactionTimeout() {
        return Optional.of(producer()
                        .getProperty(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG)
                        .strip())
                .filter(text -> text.matches("\\d+"))
                .map(text -> Duration.ofMillis(Long.parseLong(text)));
    }

    /** One line for each property that is mistyped, or that puts a secret into the job graph. */
    public List<String> warnings() {
        return eachProperty(KafkaClients::warning);
    }

    /** What a client's failure means to the user, without any secret. */
    public JobException explain(Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null && !(cause instanceof AuthenticationException)) {
            cause = cause.getCause();
        }
        String broker = "Kafka at " + bootstrapServers();
        List<String> values = new ArrayList<>(List.of(bootstrapServers()));
        GROUPS.forEach(group -> values.addAll(settings.properties(group).values()));
        String reason = EnvironmentProvider.hide(
                cause instanceof IOException ? cause.toString() : String.valueOf(cause.getMessage()), values);
        if (cause instanceof TimeoutException) {
            return new JobException(
                    broker + " does not answer. Start it (`millrace kafka` runs a local one), or check"
                            + " kafka.bootstrap-servers and security.protocol; for a slow one, raise kafka.properties.default.api.timeout.ms.");
        }
        return new JobException(
                cause instanceof AuthenticationException
                        ? broker + " refused the login; check kafka.properties: " + reason
                        : broker + " cannot be used: " + reason);
    }

    private Properties properties(Map<String, String> defaults, Setting<Map<String, String>> side) {
        Map<String, String> typed = new HashMap<>(defaults);
        typed.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers());
        typed.putAll(settings.properties(KafkaKeys.PROPERTIES));
        typed.putAll(settings.properties(side));
        // A YAML list comes in brackets, and Kafka takes its items bare.
        typed.replaceAll(
                (name, value) -> typeOf(name) == ConfigDef.Type.LIST ? value.replaceFirst("^\\[(.*)]$", "$1") : value);
        return EnvironmentProvider.deferring(typed);
    }

    private List<String> eachProperty(BiFunction<String, String, Optional<String>> remark) {
        List<String> lines = new ArrayList<>();
        for (Setting<Map<String, String>> group : GROUPS) {
            settings.properties(group).forEach((name, value) -> remark.apply(name, value)
                    .ifPresent(words -> lines.add(settings.about(group.key() + "." + name, words))));
        }
        return lines;
    }

    private static Optional<String> problem(String name, String value) {
        if (OWN_KEYS.containsKey(name)) {
            return Optional.of("is set by " + OWN_KEYS.get(name).key() + "; use that key");
        }
        if (name.matches("(key|value)\\.(de)?serializer")) {
            return Optional.of("cannot be changed, since the job reads and writes bytes");
        }
        ConfigDef.ConfigKey definition = Definitions.BY_NAME.get(name);
        if (definition == null
                || value.contains("${")
                || definition.type == ConfigDef.Type.CLASS
                || definition.type == ConfigDef.Type.LIST) {
            return Optional.empty();
        }
        try {
            if (name.equals(SaslConfigs.SASL_JAAS_CONFIG)) {
                EnvironmentProvider.resolve(name, value, Map.of());
            }
            Object parsed = ConfigDef.parseType(name, value, definition.type);
            if (definition.validator != null) {
                definition.validator.ensureValid(name, parsed);
            }
            return Optional.empty();
        } catch (ConfigException e) {
            return Optional.of("is refused: " + e.getMessage());
        }
    }

    private static Optional<String> warning(String name, String value) {
        if (typeOf(name) == ConfigDef.Type.PASSWORD && !value.contains("${") && !name.contains("certificate")) {
            return Optional.of("goes into the job graph as it is; write its secret as ${NAME}, from the environment");
        }
        return Definitions.BY_NAME.containsKey(name) || name.matches(Definitions.OF_OTHERS)
                ? Optional.empty()
                : Optional.of("is not a property of Kafka's Java client"
                        + Spelling.suggest(name, Definitions.BY_NAME.keySet())
                                .map(meant -> "; did you mean " + meant + "?")
                                .orElse(""));
    }

    private static ConfigDef.@Nullable Type typeOf(String name) {
        ConfigDef.ConfigKey definition = Definitions.BY_NAME.get(name);
        return definition == null ? null : definition.type;
    }

    /** Kafka's own definitions of its clients' properties. */
    private static final class Definitions {
        /** The properties of config providers and of Flink's connector. */
        static final String OF_OTHERS =
                "config\\.providers.*|partition\\.discovery\\.interval\\.ms|client\\.id\\.prefix"
                        + "|commit\\.offsets\\.on\\.checkpoint|register\\.\\w+\\.metrics|flink\\..*";

        static final Map<String, ConfigDef.ConfigKey> BY_NAME = new TreeMap<>();

        static {
            BY_NAME.putAll(ConsumerConfig.configDef().configKeys());
            BY_NAME.putAll(ProducerConfig.configDef().configKeys());
        }

        private Definitions() {}
    }
}
