package io.millrace.jobs.internal.broker;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Tells a running job from one that has died. A dead job's lease lasts for one more session timeout, so a job that
 * looks alive is watched for that long.
 */
public final class Liveness {
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final Duration SLOW = Duration.ofSeconds(1);
    private static final int MAX_RESTARTS = 3;

    private final AdminSession groups;
    private final Duration patience;

    /** @param groups has the source's login, from {@code consumer} */
    public Liveness(AdminSession groups, Properties consumer) {
        this.groups = groups;
        this.patience = GroupLease.expiry(consumer);
    }

    /** Whether a running client is a member of the group. */
    public boolean isHeld(String group) {
        return lasts(() -> groups.hasMembers(group));
    }

    /** Whether a transaction stays open, and no running job but the one that asks holds the lease on its prefix. */
    public boolean isAbandoned(String id, AdminSession transactions, JobIdentity asking) {
        String prefix = TransactionalId.parse(id).orElseThrow().prefix();
        Supplier<Optional<OptionalLong>> openSince = () -> transactions
                .transaction(id)
                .filter(found -> found.state() == TransactionState.ONGOING)
                .map(TransactionDescription::transactionStartTimeMs);
        Optional<OptionalLong> first = openSince.get();
        return first.isPresent()
                && lasts(() -> openSince.get().equals(first))
                && (asking.leasedGroups().contains(prefix) || !groups.hasMembers(prefix));
    }

    /** A slow answer starts the watch again, since a broker that comes back gives each dead member a new session. */
    boolean lasts(BooleanSupplier condition) {
        Instant end = Instant.now().plus(patience);
        int restarts = 0;
        for (Instant asked = Instant.now(); condition.getAsBoolean(); asked = Instant.now()) {
            if (Instant.now().isAfter(asked.plus(SLOW)) && restarts++ < MAX_RESTARTS) {
                end = Instant.now().plus(patience);
            } else if (Instant.now().isAfter(end)) {
                return true;
            }
            try {
                Thread.sleep(PAUSE.toMillis());
            } catch (InterruptedException e) {
                throw new InterruptException(e);
            }
        }
        return false;
    }
}
