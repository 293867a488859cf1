package io.millrace.jobs.internal.connector;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Records are visible at once, and a checkpoint only waits until the broker has them. */
final class AtLeastOnceDelivery implements Delivery {
    private final KafkaProducer<byte[], byte[]> producer;
    private final Sends sends;

    AtLeastOnceDelivery(Connection connection) {
        producer = new KafkaProducer<>(connection.producer());
        sends = new Sends(producer);
    }

    @Override
    public void write(ProducerRecord<byte[], byte[]> record) throws IOException {
        sends.send(record);
    }

    @Override
    public void preCommit(long checkpointId) throws IOException {
        sends.flush();
    }

    @Override
    public List<Transaction> pending() {
        return List.of();
    }

    @Override
    public void commitThrough(long checkpointId) {}

    @Override
    public void close() {
        producer.close(Duration.ZERO);
    }
}
