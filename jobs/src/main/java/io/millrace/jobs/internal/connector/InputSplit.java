package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.util.Optional;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.Uuid;

/**
 * A partition's position, with the id of the topic that it is a position in. A topic that is deleted and created again
 * has the same name and a new id.
 */
final class InputSplit extends KafkaPartitionSplit {
    private final Uuid topicId;
    private final Optional<Integer> leaderEpoch;

    InputSplit(KafkaPartitionSplit split, Uuid topicId, Optional<Integer> leaderEpoch) {
        super(
                split.getTopicPartition(),
                split.getStartingOffset(),
                split.getStoppingOffset().orElse(NO_STOPPING_OFFSET));
        this.topicId = topicId;
        this.leaderEpoch = leaderEpoch;
    }

    /** That of the last record that was read, if it is known. */
    static Optional<Integer> leaderEpochOf(KafkaPartitionSplit split) {
        return split instanceof InputSplit known ? known.leaderEpoch : Optional.empty();
    }

    /** Zero where no reader has seen the topic yet, or the broker is too old to have ids. */
    static Uuid topicIdOf(KafkaPartitionSplit split) {
        return split instanceof InputSplit known ? known.topicId : Uuid.ZERO_UUID;
    }

    /** The stored form: the topic's id, the connector's own form, which is all that Millrace 0.1.0 stored, and any epoch. */
    static final class Serializer implements SimpleVersionedSerializer<KafkaPartitionSplit> {
        /** Well clear of the connector's versions. */
        private static final int VERSION = 1001;

        private final KafkaPartitionSplitSerializer connectors = new KafkaPartitionSplitSerializer();

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(KafkaPartitionSplit split) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(128);
            out.writeLong(topicIdOf(split).getMostSignificantBits());
            out.writeLong(topicIdOf(split).getLeastSignificantBits());
            SimpleVersionedSerialization.writeVersionAndSerialize(connectors, split, out);
            if (leaderEpochOf(split).isPresent()) {
                out.writeInt(leaderEpochOf(split).get());
            }
            return out.getCopyOfBuffer();
        }

        @Override
        public KafkaPartitionSplit deserialize(int version, byte[] bytes) throws IOException {
            if (version > VERSION) {
                throw new IOException("the source's state is of version " + version + ", from a later Millrace");
            } else if (version < VERSION) {
                return connectors.deserialize(version, bytes);
            }
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            Uuid topicId = new Uuid(in.readLong(), in.readLong());
            KafkaPartitionSplit split = SimpleVersionedSerialization.readVersionAndDeSerialize(connectors, in);
            return new InputSplit(split, topicId, in.available() > 0 ? Optional.of(in.readInt()) : Optional.empty());
        }
    }
}
