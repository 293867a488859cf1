package io.millrace.jobs.internal.kafka;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The broker and the topics that a checkpoint's offsets and transactions belong to.
 *
 * @param topicIds by name; a topic that is deleted and made again gets a new id. Millrace 0.1.0 stored them, since its
 *     checkpoints do not hold them
 */
public record BrokerIdentity(String clusterId, List<String> inputs, Map<String, String> topicIds, boolean bounded) {
    /** What is stored beside checkpoints that know their topics' ids. */
    public BrokerIdentity withoutTopicIds() {
        return new BrokerIdentity(clusterId, inputs, Map.of(), bounded);
    }

    /** Why a checkpoint that was made with these cannot be used now, if it cannot. */
    public Optional<String> conflict(BrokerIdentity now) {
        if (!clusterId.equals(now.clusterId)) {
            return Optional.of("it was made with another broker, or with one whose data is gone");
        }
        if (bounded != now.bounded) {
            return Optional.of("it was made with another kafka.bounded-mode, and holds where its partitions end");
        }
        for (Map.Entry<String, String> topic : topicIds.entrySet()) {
            if (!now.topicIds.getOrDefault(topic.getKey(), topic.getValue()).equals(topic.getValue())) {
                return Optional.of("the topic " + topic.getKey() + " has been deleted and created again since");
            }
        }
        return Optional.empty();
    }
}
