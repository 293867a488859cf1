package io.millrace.jobs.internal.broker;

import io.millrace.tasks.internal.settings.JobException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job's sole membership of a consumer group, which a thread of its own keeps up. It shows other jobs that this one is
 * running, and needs no right but Read on the group. Only a member may commit a group's offsets, so they go through it.
 */
public final class GroupLease implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(GroupLease.class);

    /** The least that a broker allows by default. */
    private static final String SESSION_TIMEOUT_MS = "6000";

    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration REQUEST_LIMIT = Duration.ofSeconds(4);

    private final JobIdentity job;
    private final String group;
    private final Properties properties = new Properties();
    private final BlockingQueue<Commit> commits = new LinkedBlockingQueue<>();
    private final Thread thread;
    private volatile State state = State.JOINING;
    private volatile boolean closing;
    private int refusals;

    private enum State {
        JOINING,
        HELD,
        /** The client has no right to the group, so the job runs without this lease. */
        FORBIDDEN
    }

    private record Commit(Map<TopicPartition, OffsetAndMetadata> offsets, CompletableFuture<Boolean> done) {}

    /**
     * A lease that is still to be {@linkplain #start started}.
     *
     * @param holder names this submission of the job; its restarts have the same name
     * @param onFailure told a {@link JobException} if the job cannot have the group, or else the client's exception
     */
    public GroupLease(
            JobIdentity job,
            String group,
            String holder,
            List<String> topics,
            Properties consumer,
            Consumer<RuntimeException> onFailure) {
        this.job = job;
        this.group = group;
        properties.putAll(consumer);
        properties.putIfAbsent(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, SESSION_TIMEOUT_MS);
        properties.putIfAbsent(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, "1000");
        properties.remove(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG);
        properties.remove(ConsumerConfig.GROUP_REMOTE_ASSIGNOR_CONFIG);
        properties.putAll(Map.of(
                ConsumerConfig.GROUP_ID_CONFIG,
                group,
                ConsumerConfig.GROUP_PROTOCOL_CONFIG,
                "classic",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                "false",
                ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
                SoleMemberAssignor.class.getName(),
                SoleMemberAssignor.HOLDER,
                holder));
        thread = new Thread(() -> run(topics, onFailure), "millrace-lease-" + group);
        thread.setDaemon(true);
        thread.setContextClassLoader(GroupLease.class.getClassLoader());
    }

    /** Starts to join the group. */
    public void start() {
        thread.start();
    }

    /** How long a lease can outlast its holder, with a margin. */
    static Duration expiry(Properties consumer) {
        String sessionMs = consumer.getProperty(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, "")
                .strip();
        return Duration.ofMillis(Long.parseLong(sessionMs.matches("\\d+") ? sessionMs : SESSION_TIMEOUT_MS))
                .plusSeconds(2);
    }

    /** Whether the job may go ahead, as far as this group is concerned. */
    public boolean isGranted() {
        return state != State.JOINING;
    }

    /** Commits the group's offsets in the background. The future tells whether the broker took them. */
    public CompletableFuture<Boolean> commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        Commit commit = new Commit(offsets, new CompletableFuture<>());
        commits.add(commit);
        return commit.done();
    }

    /** Commits what is waiting, and leaves the group. */
    @Override
    public void close() throws InterruptedException {
        closing = true;
        thread.join(REQUEST_LIMIT.multipliedBy(4).toMillis());
    }

    private void run(List<String> topics, Consumer<RuntimeException> onFailure) {
        KafkaConsumer<byte[], byte[]> consumer = null;
        try {
            LateClosing.prepare(properties);
            consumer = new KafkaConsumer<>(properties);
            consumer.subscribe(topics, new Admission());
            while (!closing) {
                if (state != State.FORBIDDEN) {
                    keepUp(consumer);
                }
                commitWaiting(consumer, state == State.JOINING ? Duration.ZERO : POLL);
            }
            commitWaiting(consumer, Duration.ZERO);
        } catch (RuntimeException e) {
            state = State.JOINING;
            onFailure.accept(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            if (consumer != null) {
                consumer.close(CloseOptions.timeout(REQUEST_LIMIT));
            }
        }
    }

    private void keepUp(KafkaConsumer<?, ?> consumer) throws InterruptedException {
        try {
            consumer.poll(state == State.HELD ? Duration.ZERO : POLL);
        } catch (InconsistentGroupProtocolException e) {
            state = State.JOINING;
            // The other member may have died. Refusals are counted, so time without a broker is not held against us.
            if (POLL.multipliedBy(++refusals).compareTo(expiry(properties)) > 0) {
                throw job.alreadyRunning(group);
            }
            Thread.sleep(POLL.toMillis());
        } catch (GroupAuthorizationException e) {
            LOG.info("The job may not read the group {}, so it holds no lease on that name.", group);
            state = State.FORBIDDEN;
        } catch (InvalidSessionTimeoutException e) {
            throw new JobException("the broker refuses the job's session timeout; set kafka.consumer.session.timeout.ms"
                    + " to the broker's group.min.session.timeout.ms");
        }
    }

    private void commitWaiting(KafkaConsumer<?, ?> consumer, Duration wait) throws InterruptedException {
        Commit first = commits.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
        if (first == null) {
            return;
        }
        List<Commit> waiting = new ArrayList<>(List.of(first));
        commits.drainTo(waiting);
        Map<TopicPartition, OffsetAndMetadata> latest = new HashMap<>();
        waiting.forEach(commit -> latest.putAll(commit.offsets()));
        boolean taken = state == State.FORBIDDEN || (state == State.HELD && tryCommit(consumer, latest));
        waiting.forEach(commit -> commit.done().complete(taken));
    }

    private boolean tryCommit(KafkaConsumer<?, ?> consumer, Map<TopicPartition, OffsetAndMetadata> offsets) {
        try {
            consumer.commitSync(offsets, REQUEST_LIMIT);
            return true;
        } catch (KafkaException e) {
            LOG.info("The offsets of {} were not committed; the next checkpoint brings them again.", group, e);
            return false;
        }
    }

    private final class Admission implements ConsumerRebalanceListener {
        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> none) {
            refusals = 0;
            state = State.HELD;
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> none) {}
    }
}
