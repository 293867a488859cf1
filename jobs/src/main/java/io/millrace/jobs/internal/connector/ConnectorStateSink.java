package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.Committer.CommitRequest;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.kafka.lineage.LineageUtil;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.jspecify.annotations.Nullable;

/**
 * The end of the job graph, behind the {@link WriteOperator}, where no record arrives. It gives Flink the job's lineage.
 * A savepoint of Millrace 0.1.0 has the state of Flink's own {@code KafkaSink} in this place, so it also finishes the
 * transactions in that state, which is before the operator in front of it starts.
 */
record ConnectorStateSink(Connection connection, List<String> topics)
        implements Sink<Void>,
                SupportsWriterState<Void, SinkState>,
                SupportsCommitter<Transaction>,
                LineageVertexProvider {

    @Override
    public LineageVertex getLineageVertex() {
        return LineageUtil.lineageVertexOf(connection.datasets(topics));
    }

    @Override
    public SinkWriter<Void> createWriter(WriterInitContext context) {
        return new NoWriter();
    }

    @Override
    public StatefulSinkWriter<Void, SinkState> restoreWriter(WriterInitContext context, Collection<SinkState> state) {
        for (SinkState part : state) {
            try (TransactionRecovery recovery = new TransactionRecovery(connection, new SimpleCounter())) {
                recovery.abortLeftovers(part.prefix(), part.subtask());
            }
        }
        return new NoWriter();
    }

    @Override
    public Committer<Transaction> createCommitter(CommitterInitContext context) {
        return new Committer<>() {
            private @Nullable Counter lost;

            @Override
            public void commit(Collection<CommitRequest<Transaction>> requests) throws IOException {
                if (lost == null) {
                    lost = context.metricGroup().addGroup("millrace").counter("numLostTransactions");
                }
                try (TransactionRecovery recovery = new TransactionRecovery(connection, lost)) {
                    recovery.commit(
                            requests.stream().map(CommitRequest::getCommittable).toList());
                }
            }

            @Override
            public void close() {}
        };
    }

    /** Reads the start of a {@code KafkaWriterState} of version 2. */
    @Override
    public SimpleVersionedSerializer<SinkState> getWriterStateSerializer() {
        return (ReadOnly<SinkState>) in -> new SinkState(in.readUTF(), in.readInt(), in.readInt(), List.of());
    }

    /** Reads a {@code KafkaCommittable} of version 1. */
    @Override
    public SimpleVersionedSerializer<Transaction> getCommittableSerializer() {
        return (ReadOnly<Transaction>) in -> {
            short epoch = in.readShort();
            long producerId = in.readLong();
            return new Transaction(in.readUTF(), producerId, epoch, Map.of());
        };
    }

    /** The serializer of state that is restored, and never written. */
    private interface ReadOnly<T> extends SimpleVersionedSerializer<T> {
        T read(DataInputView in) throws IOException;

        @Override
        default T deserialize(int version, byte[] bytes) throws IOException {
            return read(new DataInputDeserializer(bytes));
        }

        @Override
        default int getVersion() {
            return 0;
        }

        @Override
        default byte[] serialize(T state) {
            throw new UnsupportedOperationException("this sink keeps no state");
        }
    }

    private static final class NoWriter
            implements StatefulSinkWriter<Void, SinkState>, CommittingSinkWriter<Void, Transaction> {
        @Override
        public void write(Void none, Context context) {}

        @Override
        public void flush(boolean endOfInput) {}

        @Override
        public List<SinkState> snapshotState(long checkpointId) {
            return List.of();
        }

        @Override
        public List<Transaction> prepareCommit() {
            return List.of();
        }

        @Override
        public void close() {}
    }
}
