package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Writes one sink subtask's records under a delivery guarantee. */
interface Delivery extends AutoCloseable {
    void write(ProducerRecord<byte[], byte[]> record) throws IOException;

    /** Returns when the broker has all records so far. They belong to this checkpoint. */
    void preCommit(long checkpointId) throws IOException;

    /** The transactions that wait for their checkpoints, the oldest first. */
    List<Transaction> pending();

    /** Makes the records of this and all earlier checkpoints visible. */
    void commitThrough(long checkpointId);

    /** Gives up the records since the last {@link #preCommit}. */
    @Override
    void close();
}
