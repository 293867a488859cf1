package io.millrace.jobs.internal.kafka;

import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells the user what a failed commit means. The connector passes over a transaction that Kafka has aborted, and
 * restarts the job again and again over one that Kafka does not know (FLINK-39072).
 *
 * @param producer the properties of the sink's producer
 */
record WatchedCommitter(Committer<KafkaCommittable> committer, Properties producer, Counter lost)
        implements Committer<KafkaCommittable> {
    private static final Logger LOG = LoggerFactory.getLogger(WatchedCommitter.class);
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Override
    public void commit(Collection<CommitRequest<KafkaCommittable>> requests) throws IOException, InterruptedException {
        committer.commit(requests.stream()
                .<CommitRequest<KafkaCommittable>>map(request -> new Watched(request, producer, lost))
                .toList());
    }

    @Override
    public void close() throws Exception {
        committer.close();
    }

    private record Watched(CommitRequest<KafkaCommittable> request, Properties producer, Counter lost)
            implements CommitRequest<KafkaCommittable> {
        @Override
        public void signalFailedWithKnownReason(Throwable reason) {
            if (wasCommitted()) {
                request.signalAlreadyCommitted();
                return;
            }
            lost.inc();
            LOG.error(
                    "RESULTS MAY BE LOST: Kafka has aborted the transaction {}, which holds one checkpoint's results from"
                            + " before the job stopped. Either the stop outlasted transaction.timeout.ms, or another run"
                            + " has used the same prefix. To replay them, stop the job, reset its group's offsets to a"
                            + " time before that stop, and start it without state; or use `millrace run --fresh`.",
                    getCommittable().getTransactionalId());
            request.signalFailedWithKnownReason(reason);
        }

        /**
         * A restored job commits its checkpoint's transactions again. Since Kafka 4 a commit raises the producer's
         * epoch by one, so the second is refused just as that of an aborted transaction is.
         */
        private boolean wasCommitted() {
            KafkaCommittable ours = getCommittable();
            String id = ours.getTransactionalId();
            try (AdminSession broker = new AdminSession(producer, PATIENCE)) {
                TransactionDescription found = broker.call(
                        admin -> admin.describeTransactions(List.of(id)).description(id));
                return found.producerId() == ours.getProducerId()
                        && found.producerEpoch() == ours.getEpoch() + 1
                        && (found.state() == TransactionState.PREPARE_COMMIT
                                || found.state() == TransactionState.COMPLETE_COMMIT);
            } catch (KafkaException e) {
                LOG.warn("Kafka does not say what became of the transaction {}: {}", id, e.toString());
                return false;
            }
        }

        @Override
        public void signalFailedWithUnknownReason(Throwable reason) {
            if (ExceptionUtils.findThrowable(reason, InvalidPidMappingException.class)
                    .isPresent()) {
                throw new SuppressRestartsException(new JobException(
                        "Kafka does not know the transaction "
                                + getCommittable().getTransactionalId()
                                + ": the checkpoint is from another broker, or so old that its transactions have"
                                + " expired. Start the job without it.",
                        reason));
            }
            request.signalFailedWithUnknownReason(reason);
        }

        @Override
        public KafkaCommittable getCommittable() {
            return request.getCommittable();
        }

        @Override
        public int getNumberOfRetries() {
            return request.getNumberOfRetries();
        }

        @Override
        public void retryLater() {
            request.retryLater();
        }

        @Override
        public void updateAndRetryLater(KafkaCommittable committable) {
            request.updateAndRetryLater(committable);
        }

        @Override
        public void signalAlreadyCommitted() {
            request.signalAlreadyCommitted();
        }
    }
}
