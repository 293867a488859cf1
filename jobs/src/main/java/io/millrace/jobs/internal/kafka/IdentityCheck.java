package io.millrace.jobs.internal.kafka;

import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.broker.JobIdentity;
import io.millrace.jobs.internal.broker.Liveness;
import io.millrace.tasks.internal.settings.JobException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.common.KafkaException;

/** Asks the broker, before a job is submitted, about other jobs that it could damage, and about its own earlier runs. */
final class IdentityCheck {
    private final AdminSession groups;
    private final Liveness liveness;

    private IdentityCheck(KafkaClients clients, AdminSession groups) {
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
                    Set<String> read = groups.topicsReadBy(group);
                    return Collections.disjoint(read, inputs)
                            ? Stream.empty()
                            : Stream.concat(read.stream(), inputs.stream())
                                    .map(nameFor)
                                    .filter(name -> group.equals(JobIdentity.DEFAULT_PREFIX + name));
                })
                .findFirst();
    }
}
