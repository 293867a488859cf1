package io.millrace.jobs.internal.broker;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** An admin client whose calls block, give up in good time, and throw Kafka's own exceptions. */
public final class AdminSession implements AutoCloseable {
    private final Admin admin;

    /** The timeout gives way to the client's own {@code default.api.timeout.ms}. */
    public AdminSession(Properties client, Duration timeout) {
        admin = Admin.create(withTimeout(client, timeout));
    }

    /** A copy of an admin client's properties with a time limit on each call, unless they have one. */
    public static Properties withTimeout(Properties client, Duration timeout) {
        Properties properties = new Properties();
        properties.putAll(client);
        if (!properties.containsKey(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG)) {
            properties.setProperty(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, String.valueOf(timeout.toMillis()));
            properties.setProperty(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, String.valueOf(timeout.toMillis()));
        }
        return properties;
    }

    public <T> T call(Function<Admin, KafkaFuture<T>> request) {
        try {
            return request.apply(admin).get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException known ? known : new KafkaException(e.getCause());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    /** Empty if the topic is missing. */
    public Optional<TopicDescription> describe(String topic, DescribeTopicsOptions options) {
        try {
            return Optional.of(call(client -> client.describeTopics(List.of(topic), options)
                    .topicNameValues()
                    .get(topic)));
        } catch (UnknownTopicOrPartitionException e) {
            return Optional.empty();
        }
    }

    /** How many partitions a topic has; none if it is missing. */
    public int partitionsOf(String topic) {
        return describe(topic, new DescribeTopicsOptions())
                .map(found -> found.partitions().size())
                .orElse(0);
    }

    /** The settings of a topic or a broker; none where the client may not see them. */
    public Map<String, String> settingsOf(ConfigResource.Type type, String name) {
        ConfigResource resource = new ConfigResource(type, name);
        try {
            return call(client ->
                            client.describeConfigs(List.of(resource)).values().get(resource))
                    .entries()
                    .stream()
                    .filter(entry -> entry.value() != null)
                    .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
        } catch (AuthorizationException | UnsupportedVersionException | UnknownTopicOrPartitionException e) {
            return Map.of();
        }
    }

    /** False also where the client may not see the group. */
    public boolean hasMembers(String group) {
        return group(group).filter(found -> !found.members().isEmpty()).isPresent();
    }

    /** A broker keeps a group for some minutes after its last member has left. */
    boolean hasGroup(String group) {
        return group(group)
                .filter(found -> found.groupState() != GroupState.DEAD)
                .isPresent();
    }

    /** The topics in which a group has committed offsets. */
    public Set<String> topicsReadBy(String group) {
        return offsetsOf(group).keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
    }

    /** A group's committed offsets; none where the client may not see them. */
    public Map<TopicPartition, OffsetAndMetadata> offsetsOf(String group) {
        try {
            return call(client -> client.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        } catch (GroupIdNotFoundException | AuthorizationException e) {
            return Map.of();
        }
    }

    /** Where the committed records end, in those partitions for which the broker answers in time. */
    public Map<TopicPartition, ListOffsetsResultInfo> endsOf(Collection<TopicPartition> partitions, Duration timeout) {
        ListOffsetsResult result = admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest())),
                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED).timeoutMs((int) timeout.toMillis()));
        Map<TopicPartition, ListOffsetsResultInfo> known = new HashMap<>();
        for (TopicPartition partition : partitions) {
            try {
                known.put(partition, call(client -> result.partitionResult(partition)));
            } catch (ApiException unanswered) {
                // It is left out.
            }
        }
        return known;
    }

    /** The latest transaction under an id. Empty if the broker has forgotten the id, or does not tell. */
    public Optional<TransactionDescription> transaction(String id) {
        try {
            return Optional.of(
                    call(client -> client.describeTransactions(List.of(id)).description(id)));
        } catch (TransactionalIdNotFoundException | UnsupportedVersionException e) {
            return Optional.empty();
        }
    }

    /** The ids of the open transactions that the client may see. Brokers before Kafka 3.0 list none. */
    public List<String> openTransactions() {
        ListTransactionsOptions open = new ListTransactionsOptions().filterStates(Set.of(TransactionState.ONGOING));
        try {
            return call(client -> client.listTransactions(open).all()).stream()
                    .map(TransactionListing::transactionalId)
                    .sorted()
                    .toList();
        } catch (UnsupportedVersionException e) {
            return List.of();
        }
    }

    /** Aborts the open transactions under these ids, whoever began them. */
    public void abort(Collection<String> transactionalIds) {
        if (!transactionalIds.isEmpty()) {
            call(client -> client.fenceProducers(transactionalIds).all());
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Optional<ConsumerGroupDescription> group(String group) {
        try {
            return Optional.of(call(client -> client.describeConsumerGroups(List.of(group))
                    .describedGroups()
                    .get(group)));
        } catch (GroupIdNotFoundException | AuthorizationException e) {
            return Optional.empty();
        }
    }
}
