package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.kafka.common.TopicPartition;

/**
 * One sink subtask's part of a checkpoint.
 *
 * @param prefix the transactional id prefix that it wrote under
 * @param pending its uncommitted transactions, the oldest first
 */
record SinkState(String prefix, int subtask, int parallelism, List<Transaction> pending) {
    /** The stored form. Savepoints hold it, so a change needs a new version, and a reader for this one. */
    static final class Serializer implements SimpleVersionedSerializer<SinkState> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(SinkState state) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            out.writeUTF(state.prefix());
            out.writeInt(state.subtask());
            out.writeInt(state.parallelism());
            out.writeInt(state.pending().size());
            for (Transaction transaction : state.pending()) {
                write(transaction, out);
            }
            return out.getCopyOfBuffer();
        }

        @Override
        public SinkState deserialize(int version, byte[] bytes) throws IOException {
            if (version != getVersion()) {
                throw new IOException("the sink's state is of version " + version + ", from a later Millrace");
            }
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            SinkState state = new SinkState(in.readUTF(), in.readInt(), in.readInt(), new ArrayList<>());
            for (int left = in.readInt(); left > 0; left--) {
                state.pending().add(read(in));
            }
            return state;
        }

        private static void write(Transaction transaction, DataOutputView out) throws IOException {
            out.writeUTF(transaction.id());
            out.writeLong(transaction.producerId());
            out.writeShort(transaction.epoch());
            out.writeInt(transaction.spans().size());
            for (Map.Entry<TopicPartition, List<Span>> partition :
                    transaction.spans().entrySet()) {
                out.writeUTF(partition.getKey().topic());
                out.writeInt(partition.getKey().partition());
                out.writeInt(partition.getValue().size());
                for (Span span : partition.getValue()) {
                    out.writeLong(span.firstOffset());
                    out.writeInt(span.count());
                    out.writeInt(span.checksum());
                }
            }
        }

        private static Transaction read(DataInputView in) throws IOException {
            Transaction transaction = new Transaction(in.readUTF(), in.readLong(), in.readShort(), new HashMap<>());
            for (int partitions = in.readInt(); partitions > 0; partitions--) {
                List<Span> spans = new ArrayList<>();
                transaction.spans().put(new TopicPartition(in.readUTF(), in.readInt()), spans);
                for (int left = in.readInt(); left > 0; left--) {
                    spans.add(new Span(in.readLong(), in.readInt(), in.readInt()));
                }
            }
            return transaction;
        }
    }
}
