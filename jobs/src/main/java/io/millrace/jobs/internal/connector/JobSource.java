package io.millrace.jobs.internal.connector;

import io.millrace.operators.InputProbe;
import io.millrace.operators.internal.flink.ProbedSource;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumStateSerializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.streaming.api.lineage.SourceLineageVertex;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Reads a job's input topics, and holds the job's leases while it does.
 *
 * @param bounded whether it ends at the offsets that it sees at its start
 * @param skipped records to pass over if Kafka's client cannot unpack them
 * @param convert must not fail, whatever a record holds
 */
public record JobSource<T>(
        Connection connection,
        List<String> topics,
        StartupMode startupMode,
        boolean bounded,
        Set<RecordAddress> skipped,
        InputProbe probe,
        boolean marksCheckpoints,
        SerializableFunction<ConsumerRecord<byte[], byte[]>, T> convert)
        implements Source<T, KafkaPartitionSplit, KafkaSourceEnumState>, LineageVertexProvider, ProbedSource {

    @Override
    public Boundedness getBoundedness() {
        return bounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<T, KafkaPartitionSplit> createReader(SourceReaderContext context) {
        return new InputReader<>(
                this, context, new SourceMetrics(context.metricGroup()), ReadPositions.open(context.metricGroup()));
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return restoreEnumerator(context, new KafkaSourceEnumState(Set.of(), false));
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) {
        return InputEnumerator.of(this, context, state);
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return new InputSplit.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
        return new KafkaSourceEnumStateSerializer();
    }

    @Override
    public SourceLineageVertex getLineageVertex() {
        return new SourceLineageVertex() {
            @Override
            public Boundedness boundedness() {
                return getBoundedness();
            }

            @Override
            public List<LineageDataset> datasets() {
                return connection.datasets(topics);
            }
        };
    }

    String clientIdPrefix() {
        return connection
                .consumer()
                .getProperty(
                        KafkaSourceOptions.CLIENT_ID_PREFIX.key(),
                        connection.job().groupId());
    }
}
