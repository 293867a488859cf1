package io.millrace.jobs.internal.broker;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;

/**
 * Keeps a consumer group to one holder. The broker admits a member only if it shares an assignor's name with those that
 * are there, and this one is named after its holder. So a second job is turned away without even a rebalance. It
 * assigns nothing: Flink gives the partitions to its own consumers.
 */
public final class SoleMemberAssignor implements ConsumerPartitionAssignor, Configurable {
    /** The consumer property that names the holder. */
    static final String HOLDER = "millrace.lease.holder";

    private String name = "";

    @Override
    public void configure(Map<String, ?> properties) {
        name = "millrace-" + properties.get(HOLDER);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription members) {
        return new GroupAssignment(members.groupSubscription().keySet().stream()
                .collect(Collectors.toMap(member -> member, member -> new Assignment(List.of()))));
    }
}
