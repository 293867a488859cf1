package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.JobIdentity;
import io.millrace.jobs.internal.broker.SaslClients;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetFacet;
import org.apache.flink.connector.kafka.lineage.DefaultKafkaDatasetIdentifier;
import org.apache.flink.connector.kafka.lineage.LineageUtil;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.kafka.common.config.SaslConfigs;

/**
 * How one submission of a job reaches Kafka. Its source and its sink have the same.
 *
 * @param submission tells this submission from every other, and stays the same through its restarts
 * @param consumer the source's client properties, with no group
 * @param producer the sink's client properties, with no transactional id
 */
public record Connection(JobIdentity job, String submission, Properties consumer, Properties producer)
        implements Serializable {

    /** This also runs in each process that the job is sent to, before its first client starts. */
    public Connection {
        SaslClients.registerFor(consumer.getProperty(SaslConfigs.SASL_MECHANISM, ""));
        SaslClients.registerFor(producer.getProperty(SaslConfigs.SASL_MECHANISM, ""));
    }

    /** The sink's properties, with some replaced. */
    Properties producerWith(Map<String, String> replaced) {
        return with(producer, replaced);
    }

    /** The source's properties, with some replaced. */
    Properties consumerWith(Map<String, String> replaced) {
        return with(consumer, replaced);
    }

    /** The topics, as Flink's lineage graph names them. Client properties may hold secrets, and are left out. */
    List<LineageDataset> datasets(List<String> topics) {
        return topics.stream()
                .map(topic -> LineageUtil.datasetOf(
                        LineageUtil.namespaceOf(consumer),
                        new DefaultKafkaDatasetFacet(
                                DefaultKafkaDatasetIdentifier.ofTopics(List.of(topic)), new Properties())))
                .toList();
    }

    private static Properties with(Properties base, Map<String, String> replaced) {
        Properties properties = new Properties();
        properties.putAll(base);
        properties.putAll(replaced);
        return properties;
    }
}
