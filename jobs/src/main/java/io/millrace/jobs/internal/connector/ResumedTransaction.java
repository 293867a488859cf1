package io.millrace.jobs.internal.connector;

import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.UnknownProducerIdException;

/**
 * Ends a transaction whose producer is gone. The request names the producer's epoch, so it can never touch a later
 * transaction under the same id.
 */
final class ResumedTransaction {
    /** The broker's ways of saying that a transaction is no longer open. */
    private static final List<Class<? extends KafkaException>> NOT_OPEN = List.of(
            ProducerFencedException.class,
            InvalidProducerEpochException.class,
            InvalidTxnStateException.class,
            InvalidPidMappingException.class,
            UnknownProducerIdException.class);

    private ResumedTransaction() {}

    /** False if the transaction has ended already, in either way. */
    static boolean commit(Connection connection, Transaction transaction) {
        return end(connection.producer(), transaction, KafkaProducer::commitTransaction);
    }

    /** False if the transaction has ended already, in either way. */
    static boolean abort(Connection connection, Transaction transaction) {
        return end(connection.producer(), transaction, KafkaProducer::abortTransaction);
    }

    /** Waits only a moment for the broker, as a task that is closing must. */
    static void abortBriefly(Connection connection, Transaction transaction) {
        end(
                connection.producerWith(Map.of(ProducerConfig.MAX_BLOCK_MS_CONFIG, "3000")),
                transaction,
                KafkaProducer::abortTransaction);
    }

    private static boolean end(Properties properties, Transaction transaction, Consumer<KafkaProducer<?, ?>> ending) {
        try (FlinkKafkaInternalProducer<?, ?> producer =
                new FlinkKafkaInternalProducer<>(properties, transaction.id())) {
            producer.resumeTransaction(transaction.producerId(), transaction.epoch());
            ending.accept(producer);
            return true;
        } catch (KafkaException e) {
            if (NOT_OPEN.stream()
                    .anyMatch(kind -> ExceptionUtils.findThrowable(e, kind).isPresent())) {
                return false;
            }
            throw e;
        }
    }
}
