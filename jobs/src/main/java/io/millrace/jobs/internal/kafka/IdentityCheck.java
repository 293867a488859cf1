package io.millrace.jobs.internal.kafka;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.JobIdentity;
import io.millrace.jobs.internal.broker.Liveness;
import io.millrace.jobs.internal.broker.TransactionalId;
import io.millrace.tasks.internal.settings.JobException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Asks the broker, before a job is submitted, about other jobs that it could damage, and about its own earlier runs. */
final class IdentityCheck {
    private final KafkaClients clients;
    private final AdminSession groups;
    private final Liveness liveness;

    private IdentityCheck(KafkaClients clients, AdminSession groups) {
        this.clients = clients;
        this.groups = groups;
        this.liveness = new Liveness(groups, clients.consumer());
    }

    /** Connects for the time of the questions, and turns Kafka's exceptions into a {@link JobException}. */
    static <T> T ask(KafkaClients clients, Function<IdentityCheck, T> questions) {
        try (AdminSession groups = new AdminSession(clients.admin(), BrokerCheck.TIMEOUT)) {
            return questions.apply(new IdentityCheck(clients, groups));
        } catch (KafkaException e) {
            throw clients.explain(e);
        }
    }

    boolean isRunning(JobIdentity job) {
        return liveness.isHeld(job.groupId());
    }

    void requireAlone(JobIdentity job) {
        job.leasedGroups().stream().filter(liveness::isHeld).findFirst().ifPresent(group -> {
            throw job.alreadyRunning(group);
        });
    }

    /**
     * Refuses a job that seems to have crashed under another name. Only that job's state can say whether its open
     * transaction is to be committed, and until it ends, no reader of the topic gets past it.
     */
    void requireNoAbandonedTransaction(JobIdentity job, JobTopics topics) {
        try (AdminSession transactions = new AdminSession(clients.producer(), BrokerCheck.TIMEOUT)) {
            for (String id : transactions.openTransactions()) {
                Optional<String> owner = TransactionalId.parse(id)
                        .map(TransactionalId::prefix)
                        .filter(prefix -> prefix.startsWith(JobIdentity.DEFAULT_PREFIX)
                                && !prefix.equals(job.transactionalIdPrefix()));
                Optional<String> blocked = owner.flatMap(prefix -> transactions.transaction(id)).stream()
                        .flatMap(found -> found.topicPartitions().stream())
                        .map(TopicPartition::topic)
                        .filter(topics.written()::contains)
                        .findFirst();
                if (blocked.isPresent()
                        && mayHaveRead(owner.orElseThrow(), topics.inputs())
                        && liveness.isAbandoned(id, transactions)) {
                    throw abandoned(id, owner.orElseThrow(), blocked.get());
                }
            }
        }
    }

    /** The name of a group that has offsets in these inputs, and is named as this job would be after another input. */
    Optional<String> formerName(JobIdentity job, List<String> inputs, Function<String, String> nameFor) {
        if (!groups.offsetsOf(job.groupId()).isEmpty()) {
            return Optional.empty();
        }
        List<String> aroundInput = List.of(nameFor.apply("\n").split("\n"));
        return groups.call(client -> client.listGroups().valid()).stream()
                .map(GroupListing::groupId)
                .filter(group -> group.startsWith(JobIdentity.DEFAULT_PREFIX + aroundInput.get(0))
                        && group.endsWith(aroundInput.get(1)))
                .sorted()
                .flatMap(group -> {
                    Set<String> read = topicsOf(group);
                    return Collections.disjoint(read, inputs)
                            ? Stream.empty()
                            : Stream.concat(read.stream(), inputs.stream())
                                    .map(nameFor)
                                    .filter(name -> group.equals(JobIdentity.DEFAULT_PREFIX + name));
                })
                .findFirst();
    }

    /** False for a job that only shares the output, and has inputs of its own. */
    private boolean mayHaveRead(String group, List<String> inputs) {
        Set<String> read = topicsOf(group);
        return read.isEmpty() || !Collections.disjoint(read, inputs);
    }

    private Set<String> topicsOf(String group) {
        return groups.offsetsOf(group).keySet().stream()
                .map(TopicPartition::topic)
                .collect(Collectors.toSet());
    }

    private JobException abandoned(String id, String prefix, String topic) {
        return new JobException("the job " + prefix.substring(JobIdentity.DEFAULT_PREFIX.length())
                + " has left the transaction " + id + " open, which holds up every reader of " + topic + ".\n"
                + "Run that job once more under its own name, and stop it; or restore its checkpoint with `flink run -s`."
                + " To give the transaction up, wait for its timeout, or run:\n"
                + "kafka-transactions.sh --bootstrap-server " + clients.bootstrapServers()
                + " forceTerminateTransaction --transactionalId '" + id.replace("'", "'\\''") + "'");
    }
}
