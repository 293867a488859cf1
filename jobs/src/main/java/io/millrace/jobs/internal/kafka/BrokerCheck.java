package io.millrace.jobs.internal.kafka;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.tasks.internal.settings.JobException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Asks the broker, before a job is submitted, about all that would make it fail later. */
final class BrokerCheck {
    static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** The default limit on a value, and room for a key and headers. */
    private static final int SUGGESTED_MESSAGE_BYTES = 33 << 20;

    private final KafkaClients clients;
    /** The source's login. */
    private final AdminSession admin;
    /** The sink's login, which may be the only one that sees the topics that the job writes. */
    private final AdminSession sink;

    private final JobTopics topics;
    private final int brokerCount;
    private final Map<String, String> broker;

    private BrokerCheck(KafkaClients clients, JobTopics topics, AdminSession admin, AdminSession sink) {
        this.clients = clients;
        this.topics = topics;
        this.admin = admin;
        this.sink = sink;
        Collection<Node> nodes = admin.call(client -> client.describeCluster().nodes());
        brokerCount = nodes.size();
        broker = admin.settingsOf(
                ConfigResource.Type.BROKER, nodes.iterator().next().idString());
    }

    /** Connects for the time of the questions, and turns Kafka's exceptions into a {@link JobException}. */
    static <T> T ask(KafkaClients clients, JobTopics topics, Function<BrokerCheck, T> questions) {
        try (AdminSession admin = new AdminSession(clients.admin(), TIMEOUT);
                AdminSession sink = new AdminSession(clients.producer(), TIMEOUT)) {
            return questions.apply(new BrokerCheck(clients, topics, admin, sink));
        } catch (KafkaException e) {
            throw clients.explain(e);
        }
    }

    /** Creates the missing topics where the broker would on first use, and counts the partitions of each. */
    Map<String, Integer> ensureTopics(List<String> names) {
        Map<String, Integer> partitions = new LinkedHashMap<>();
        names.forEach(topic -> partitions.put(topic, loginFor(topic).partitionsOf(topic)));
        partitions.replaceAll((topic, count) -> count == 0 ? create(topic, settingsFor(topic)) : count);
        List<String> missing = names.stream()
                .filter(topic -> partitions.getOrDefault(topic, 0) == 0)
                .toList();
        if (!missing.isEmpty()) {
            throw new JobException("Kafka at " + clients.bootstrapServers() + " has no topic "
                    + String.join(" or ", missing) + ", and does not create topics on first use. Run"
                    + (missing.size() > 1 ? " this for each" : "") + ":\nkafka-topics.sh --bootstrap-server "
                    + clients.bootstrapServers() + " --create --topic " + missing.get(0)
                    + " --partitions 4 --config max.message.bytes=" + SUGGESTED_MESSAGE_BYTES);
        }
        return partitions;
    }

    /** Makes sure that the job can run, and returns warnings. */
    List<String> checkJob(int parallelism) {
        Map<String, Integer> partitions = ensureTopics(topics.all());
        TopicRules deadLetters = rulesOf(topics.deadLetters());
        if (deadLetters.compacted()) {
            throw new JobException("the topic " + deadLetters.topic() + " is compacted, so it would drop dead letters;"
                    + " set its cleanup.policy to delete, or name another in kafka.dead-letters");
        }
        if (clients.isExactlyOnce()) {
            checkTransactions();
        }
        List<String> warnings = new ArrayList<>();
        int inputPartitions = topics.inputs().stream()
                .mapToInt(topic -> partitions.getOrDefault(topic, 0))
                .sum();
        if (parallelism > inputPartitions) {
            warnings.add("the parallelism is " + parallelism + ", but the input has only " + inputPartitions
                    + " partitions, so some subtasks will read nothing");
        }
        if (topics.inputs().stream().anyMatch(topic -> rulesOf(topic).maxBytes() > deadLetters.maxBytes())) {
            warnings.add("the topic " + deadLetters.topic() + " takes smaller records than the input, so a dead letter"
                    + " above " + deadLetters.maxBytes() + " bytes will lose its value; raise its max.message.bytes");
        }
        List<String> unreadable = topics.written().stream()
                .distinct()
                .filter(topic -> !mayRead(topic))
                .toList();
        if (clients.isExactlyOnce() && !unreadable.isEmpty()) {
            warnings.add("the sink's login may not read " + String.join(" or ", unreadable) + ", so after an outage"
                    + " longer than transaction.timeout.ms the job will wait for that right to recover its results");
        }
        return warnings;
    }

    BrokerIdentity identity(boolean bounded) {
        ensureTopics(topics.all());
        Map<String, String> ids = new TreeMap<>();
        topics.all().forEach(name -> loginFor(name)
                .describe(name, new DescribeTopicsOptions())
                .ifPresent(topic -> ids.put(name, topic.topicId().toString())));
        return new BrokerIdentity(
                admin.call(client -> client.describeCluster().clusterId()), topics.inputs(), ids, bounded);
    }

    /** False if there is no such group, or the client may not delete it. */
    boolean deleteGroup(String group) {
        try {
            admin.call(client -> client.deleteConsumerGroups(List.of(group)).all());
            return true;
        } catch (GroupIdNotFoundException | AuthorizationException e) {
            return false;
        }
    }

    private void checkTransactions() {
        long limitMs = Long.parseLong(broker.getOrDefault("transaction.max.timeout.ms", "" + Long.MAX_VALUE));
        if (clients.transactionTimeout().orElse(Duration.ZERO).toMillis() > limitMs) {
            throw new JobException("the broker allows transactions of at most " + limitMs
                    + " ms; set kafka.producer.transaction.timeout.ms to that");
        }
        int replicas = Integer.parseInt(broker.getOrDefault("transaction.state.log.replication.factor", "1"));
        if (replicas > brokerCount
                && !admin.call(client -> client.listTopics(new ListTopicsOptions().listInternal(true))
                                .names())
                        .contains("__transaction_state")) {
            throw new JobException("Kafka cannot start transactions: its transaction.state.log.replication.factor is "
                    + replicas + ", and it has " + brokerCount + " brokers. Lower that and"
                    + " transaction.state.log.min.isr, or set kafka.delivery-guarantee to at-least-once.");
        }
    }

    private AdminSession loginFor(String topic) {
        return topics.written().contains(topic) ? sink : admin;
    }

    /** True also where the broker does not say. */
    private boolean mayRead(String topic) {
        return sink.describe(topic, new DescribeTopicsOptions().includeAuthorizedOperations(true))
                .map(TopicDescription::authorizedOperations)
                .map(operations -> operations.contains(AclOperation.READ))
                .orElse(true);
    }

    private TopicRules rulesOf(String topic) {
        return TopicRules.of(loginFor(topic), topic);
    }

    /** A dead letter is an input record and some headers, so its topic takes more than the largest input does. */
    private Map<String, String> settingsFor(String topic) {
        if (!topic.equals(topics.deadLetters())) {
            return Map.of();
        }
        long inputBytes = LongStream.concat(
                        topics.inputs().stream()
                                .mapToLong(input -> rulesOf(input).maxBytes()),
                        LongStream.of(Long.parseLong(broker.getOrDefault("message.max.bytes", "0"))))
                .max()
                .orElseThrow();
        long bytes = inputBytes + inputBytes / 128 + OutputRouter.DEAD_LETTER_HEADER_BYTES;
        return Map.of(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(Math.min(bytes, Integer.MAX_VALUE)));
    }

    /** The new topic's partitions; none if it may not be made. */
    private int create(String topic, Map<String, String> settings) {
        if (!Boolean.parseBoolean(broker.get("auto.create.topics.enable"))) {
            return 0;
        }
        NewTopic asTheBrokerWould = new NewTopic(topic, Optional.empty(), Optional.empty()).configs(settings);
        try {
            loginFor(topic).call(client -> client.createTopics(List.of(asTheBrokerWould))
                    .all());
        } catch (TopicExistsException e) {
            // Another client was quicker.
        } catch (AuthorizationException e) {
            return 0;
        }
        // The controller answers before the brokers know of the topic.
        Instant deadline = Instant.now().plus(TIMEOUT);
        int partitions = 0;
        while (partitions == 0 && Instant.now().isBefore(deadline)) {
            partitions = loginFor(topic).partitionsOf(topic);
        }
        return partitions;
    }
}
