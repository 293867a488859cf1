package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AdminSession;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The ids of the input topics. Kafka's consumer reads on at the same offset when a topic is made again, and says nothing. */
final class TopicIds {
    /** For a broker whose answer lagged, and those before Kafka 3.1, from which a consumer fetches by name. */
    private static final Duration TRUSTED_FOR = Duration.ofMillis(100);

    private final AdminSession broker;
    private final Map<String, Uuid> current = new HashMap<>();
    /** A broker whose metadata lags may still give one of these. */
    private final Set<Uuid> replaced = new HashSet<>();

    private long askedAtNanos = System.nanoTime();
    private volatile boolean metadataIsNewer;

    /** A consumer tells its deserializers of each metadata response, and fetches only from the ids in the latest. */
    private final class MetadataWatch extends ByteArrayDeserializer implements ClusterResourceListener {
        @Override
        public void onUpdate(ClusterResource cluster) {
            metadataIsNewer = true;
        }
    }

    TopicIds(AdminSession broker) {
        this.broker = broker;
    }

    /** A consumer that makes the ids stale whenever it may have found another topic under a name. */
    KafkaConsumer<byte[], byte[]> watchedConsumer(Properties properties) {
        return new KafkaConsumer<>(properties, new MetadataWatch(), new ByteArrayDeserializer());
    }

    boolean isStale() {
        return metadataIsNewer || System.nanoTime() - askedAtNanos > TRUSTED_FOR.toNanos();
    }

    /** Asks the broker for the topics' ids. One that is missing for the moment keeps the id that it had. */
    Map<String, Uuid> refresh(Set<String> topics) {
        metadataIsNewer = false;
        for (String topic : topics) {
            broker.describe(topic, new DescribeTopicsOptions().timeoutMs(5000))
                    .map(TopicDescription::topicId)
                    .filter(id -> !id.equals(Uuid.ZERO_UUID) && !replaced.contains(id))
                    .ifPresent(id -> Optional.ofNullable(current.put(topic, id))
                            .filter(before -> !before.equals(id))
                            .ifPresent(replaced::add));
        }
        askedAtNanos = System.nanoTime();
        return current;
    }
}
