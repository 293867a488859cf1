package io.millrace.jobs.internal.connector;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.Liveness;
import io.millrace.jobs.internal.broker.TopicRules;
import io.millrace.jobs.internal.broker.TransactionalId;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.flink.metrics.Counter;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that a restored checkpoint's results are committed, each once. A transaction that is still open is
 * committed. The records of one that the broker has aborted are still in its log, and are copied from there into a new
 * transaction. Every step can be repeated, so the job may die at any point.
 */
final class TransactionRecovery implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionRecovery.class);
    private static final Set<TransactionState> COMMITTED =
            Set.of(TransactionState.PREPARE_COMMIT, TransactionState.COMPLETE_COMMIT);
    private static final Set<TransactionState> ABORTED = Set.of(
            TransactionState.PREPARE_ABORT, TransactionState.COMPLETE_ABORT, TransactionState.PREPARE_EPOCH_FENCE);

    private final Connection connection;
    private final AdminSession broker;
    private final Counter lostTransactions;

    TransactionRecovery(Connection connection, Counter lostTransactions) {
        this.connection = connection;
        this.broker = new AdminSession(connection.producer(), Duration.ofMinutes(1));
        this.lostTransactions = lostTransactions;
    }

    /** @param pending one subtask's transactions, the oldest first */
    void commit(List<Transaction> pending) throws IOException {
        if (pending.isEmpty() || belongsToARunningJob(pending.get(0))) {
            return;
        }
        boolean copying = false;
        for (Transaction transaction : pending) {
            // A copy lies behind every record that was written before it. To keep the order, all later ones are copied.
            boolean aborted = copying
                    ? ResumedTransaction.abort(connection, transaction) || wasAborted(transaction)
                    : !ResumedTransaction.commit(connection, transaction) && wasAborted(transaction);
            if (aborted && !wasRepaired(transaction)) {
                repair(transaction);
            }
            copying |= aborted && !transaction.spans().isEmpty();
        }
    }

    /** Aborts the open transactions of the job's own prefix that these subtasks began. No checkpoint holds them. */
    void abortLeftovers(IntPredicate subtasks) {
        broker.abort(openUnder(connection.job().transactionalIdPrefix(), subtasks));
    }

    /** The same for the prefix that the job had before, unless a job is still running under it. */
    void abortLeftovers(String formerPrefix, int subtask) {
        if (!formerPrefix.equals(connection.job().transactionalIdPrefix())) {
            try (AdminSession groups = new AdminSession(connection.consumer(), Duration.ofMinutes(1))) {
                Liveness liveness = new Liveness(groups, connection.consumer());
                broker.abort(openUnder(formerPrefix, owner -> owner == subtask).stream()
                        .filter(id -> liveness.isAbandoned(id, broker, connection.job()))
                        .toList());
            }
        }
    }

    @Override
    public void close() {
        broker.close();
    }

    /** A backfill may start from a savepoint of a job that goes on running, and that finishes its own transactions. */
    private boolean belongsToARunningJob(Transaction transaction) {
        Optional<String> prefix = TransactionalId.parse(transaction.id())
                .map(TransactionalId::prefix)
                .filter(found -> !connection.job().leasedGroups().contains(found));
        if (prefix.isEmpty()) {
            return false;
        }
        try (AdminSession groups = new AdminSession(connection.consumer(), Duration.ofMinutes(1))) {
            return new Liveness(groups, connection.consumer()).isHeld(prefix.get());
        }
    }

    private List<String> openUnder(String prefix, IntPredicate subtasks) {
        return broker.openTransactions().stream()
                .filter(open -> TransactionalId.parse(open)
                        .filter(id -> id.prefix().equals(prefix) && subtasks.test(id.subtask()))
                        .isPresent())
                .toList();
    }

    /** For a transaction that has ended. Its id tells how, until it is used again or expires; then its records do. */
    private boolean wasAborted(Transaction transaction) {
        Optional<TransactionState> state = broker.transaction(transaction.id())
                .filter(found -> found.producerId() == transaction.producerId())
                .filter(found -> found.producerEpoch() - transaction.epoch() <= 1)
                .map(TransactionDescription::state);
        if (state.filter(COMMITTED::contains).isPresent()) {
            return false;
        } else if (state.filter(ABORTED::contains).isPresent()) {
            return true;
        }
        try (OutputLog log = new OutputLog(connection)) {
            Optional<Boolean> committed = log.wasCommitted(transaction);
            if (committed.isEmpty()) {
                LOG.info("Kafka has forgotten {} and its records, so it counts as committed.", transaction.id());
            }
            return !committed.orElse(true);
        } catch (TopicAuthorizationException e) {
            LOG.warn(
                    "Kafka no longer says how the transaction {} ended, so it counts as committed, as it is after a clean"
                            + " stop. With Read on {}, the job would check that.",
                    transaction.id(),
                    e.unauthorizedTopics());
            return false;
        }
    }

    private boolean wasRepaired(Transaction transaction) {
        String id = transaction.repairId();
        // An earlier attempt's commit may still be on its way. After this abort, the state that is read is final.
        broker.transaction(id)
                .filter(found -> found.state() == TransactionState.ONGOING)
                .ifPresent(found -> ResumedTransaction.abort(
                        connection, new Transaction(id, found.producerId(), (short) found.producerEpoch(), Map.of())));
        return broker.transaction(id)
                .filter(found -> COMMITTED.contains(found.state()))
                .isPresent();
    }

    private void repair(Transaction transaction) throws IOException {
        if (transaction.spans().isEmpty()) {
            reportLoss(transaction, "Millrace 0.1.0 wrote it, and kept no note of where its records are");
            return;
        }
        long copied = 0;
        try (OutputLog log = new OutputLog(connection);
                FlinkKafkaInternalProducer<byte[], byte[]> producer =
                        new FlinkKafkaInternalProducer<>(connection.producer(), transaction.repairId())) {
            producer.initTransactions();
            producer.beginTransaction();
            Sends sends = new Sends(producer);
            for (Map.Entry<TopicPartition, List<Span>> entry :
                    transaction.spans().entrySet()) {
                copied += copy(log, entry.getKey(), entry.getValue(), sends);
            }
            sends.flush();
            producer.commitTransaction();
        } catch (TopicAuthorizationException e) {
            throw new JobException("Kafka has aborted the transaction " + transaction.id() + ". To write its results"
                    + " again, the job's login needs Read on " + String.join(" and ", e.unauthorizedTopics()));
        }
        if (copied > 0) {
            LOG.warn("Kafka had aborted the transaction {}; {} records were written again.", transaction.id(), copied);
        }
        if (copied < transaction.recordCount()) {
            reportLoss(transaction, "it no longer has " + (transaction.recordCount() - copied) + " of its records");
        }
    }

    private long copy(OutputLog log, TopicPartition partition, List<Span> spans, Sends sends) throws IOException {
        TopicRules rules = TopicRules.of(broker, partition.topic());
        long copied = 0;
        for (Span span : spans) {
            for (ConsumerRecord<byte[], byte[]> record :
                    log.read(partition, span).orElse(List.of())) {
                sends.send(new ProducerRecord<>(
                        partition.topic(),
                        partition.partition(),
                        rules.stamp(record.timestamp(), System.currentTimeMillis()),
                        record.key(),
                        record.value(),
                        record.headers()));
                copied++;
            }
        }
        return copied;
    }

    private void reportLoss(Transaction transaction, String reason) {
        lostTransactions.inc();
        LOG.error(
                "RESULTS MAY BE LOST: Kafka has aborted the transaction {}, which holds one checkpoint's results, and {}."
                        + " To make them again, stop the job, reset its group's offsets to a time before the outage, and"
                        + " start it without state; or use `millrace run --fresh`.",
                transaction.id(),
                reason);
    }
}
