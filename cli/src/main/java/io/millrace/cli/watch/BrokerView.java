package io.millrace.cli.watch;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.kafka.JobKafka;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * What the broker says of a job at one moment. Asking creates no topic and joins no group.
 *
 * @param partitions those of the job's topics that exist, each with its topic's id
 * @param isHeld whether a running job holds its consumer group
 * @param lag the input records that lie after the group's committed offsets
 */
record BrokerView(Map<TopicPartition, Uuid> partitions, boolean isHeld, long lag) {
    static BrokerView ask(AdminSession admin, JobKafka kafka) {
        Map<TopicPartition, Uuid> partitions = new HashMap<>();
        Stream.concat(kafka.topics().inputs().stream(), kafka.topics().written().stream())
                .flatMap(topic -> admin.describe(topic, new DescribeTopicsOptions()).stream())
                .forEach(topic -> topic.partitions()
                        .forEach(one ->
                                partitions.put(new TopicPartition(topic.name(), one.partition()), topic.topicId())));
        List<TopicPartition> inputs = partitions.keySet().stream()
                .filter(partition -> kafka.topics().inputs().contains(partition.topic()))
                .toList();
        return new BrokerView(partitions, admin.hasMembers(kafka.groupId()), lag(admin, kafka.groupId(), inputs));
    }

    private static long lag(AdminSession admin, String group, List<TopicPartition> inputs) {
        Map<TopicPartition, OffsetAndMetadata> committed = admin.offsetsOf(group);
        Map<TopicPartition, Long> starts = offsets(admin, inputs, OffsetSpec.earliest());
        long lag = 0;
        for (Map.Entry<TopicPartition, Long> end :
                offsets(admin, inputs, OffsetSpec.latest()).entrySet()) {
            OffsetAndMetadata done = committed.get(end.getKey());
            long position = Math.max(starts.getOrDefault(end.getKey(), 0L), done == null ? 0 : done.offset());
            lag += Math.max(0, end.getValue() - position);
        }
        return lag;
    }

    private static Map<TopicPartition, Long> offsets(
            AdminSession admin, Collection<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> asked =
                partitions.stream().collect(Collectors.toMap(Function.identity(), partition -> which));
        return admin
                .call(client -> client.listOffsets(asked, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED))
                        .all())
                .entrySet()
                .stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, found -> found.getValue().offset()));
    }
}
