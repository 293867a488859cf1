package io.millrace.jobs.internal.broker;

import io.millrace.tasks.internal.settings.JobException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** The names by which the broker knows a job. No two running jobs may share any of them. */
public record JobIdentity(String name, String groupId, String transactionalIdPrefix) implements Serializable {
    /** A job's default group id and transactional id prefix are this, followed by its name. */
    public static final String DEFAULT_PREFIX = "millrace-";

    /** The consumer groups that a running job holds a {@link GroupLease} on. By default the three are one. */
    public List<String> leasedGroups() {
        return Stream.of(groupId, transactionalIdPrefix, DEFAULT_PREFIX + name)
                .distinct()
                .toList();
    }

    /** The refusal of a job that finds one of its {@link #leasedGroups} held by another. */
    public JobException alreadyRunning(String group) {
        String key = group.equals(DEFAULT_PREFIX + name)
                ? ""
                : " and its own " + (group.equals(groupId) ? "kafka.group-id" : "kafka.transactional-id-prefix");
        return new JobException("the job " + name + " is running already, or another client uses its consumer group "
                + group + ". Stop that one, or set `name`" + key + " for this one.");
    }
}
