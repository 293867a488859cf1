package io.millrace.jobs.internal.broker;

import io.millrace.tasks.internal.settings.JobException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.TopicPartition;

/**
 * Refuses a job that seems to have crashed under another name. Only that job's state can say whether its open
 * transaction is to be committed, and until it ends, no reader of the topic gets past it.
 */
public record AbandonedTransactions(
        JobIdentity job, Properties consumer, Properties producer, List<String> inputs, List<String> outputs)
        implements Serializable {
    /**
     * Looks for such a transaction.
     *
     * @param restoredPrefixes the prefixes whose transactions the job finishes from its state
     * @throws JobException if there is one
     */
    public void requireNone(Collection<String> restoredPrefixes, Duration timeout) {
        try (AdminSession groups = new AdminSession(consumer, timeout);
                AdminSession transactions = new AdminSession(producer, timeout)) {
            for (String id : transactions.openTransactions()) {
                Optional<String> owner = TransactionalId.parse(id)
                        .map(TransactionalId::prefix)
                        .filter(prefix ->
                                !prefix.equals(job.transactionalIdPrefix()) && !restoredPrefixes.contains(prefix));
                Optional<String> blocked = owner.flatMap(prefix -> transactions.transaction(id)).stream()
                        .flatMap(found -> found.topicPartitions().stream())
                        .map(TopicPartition::topic)
                        .filter(outputs::contains)
                        .findFirst();
                if (blocked.isPresent()
                        && mayHaveBeenThisJob(owner.orElseThrow(), groups)
                        && new Liveness(groups, consumer).isAbandoned(id, transactions, job)) {
                    throw refusal(id, owner.orElseThrow(), blocked.get());
                }
            }
        }
    }

    /** False for a writer that is no Millrace job, and for a job that only shares the output. */
    private boolean mayHaveBeenThisJob(String prefix, AdminSession groups) {
        Set<String> read = groups.topicsReadBy(prefix);
        return (prefix.startsWith(JobIdentity.DEFAULT_PREFIX) || groups.hasGroup(prefix))
                && (read.isEmpty() || !Collections.disjoint(read, inputs));
    }

    private JobException refusal(String id, String prefix, String topic) {
        String owner = prefix.startsWith(JobIdentity.DEFAULT_PREFIX)
                ? prefix.substring(JobIdentity.DEFAULT_PREFIX.length())
                : "with the prefix " + prefix;
        return new JobException("the job " + owner + " has left the transaction " + id
                + " open, which holds up every reader of " + topic + ".\n"
                + "Run that job once more under its own name, and stop it; or restore its checkpoint with `flink run -s`."
                + " To give the transaction up, wait for its timeout, or run:\n"
                + "kafka-transactions.sh --bootstrap-server "
                + producer.getProperty(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG)
                + " forceTerminateTransaction --transactionalId '" + id.replace("'", "'\\''") + "'");
    }
}
