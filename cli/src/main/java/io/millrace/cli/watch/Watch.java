package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.console.Terminal;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.KafkaClients;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Predicate;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A job's live page. It has a {@link WatchSession} with the broker only while a page is open, and starts a new one whenever
 * the job file, the topics or the connection have changed.
 */
public final class Watch implements AutoCloseable {
    public static final String PORT_DESCRIPTION =
            "The page's port; 0 takes any (default: the first free one from 8800).";

    private static final Duration PERIOD = Duration.ofMillis(500);

    /** A page connects anew when it is reloaded, or a camera is enlarged. */
    private static final Duration LINGER = Duration.ofSeconds(5);

    private final ReloadingJob jobFile;
    private final Predicate<String> keys;
    private final Viewers viewers = new Viewers();
    private final PageServer server;
    private final Thread thread;

    private @Nullable WatchSession session;
    private @Nullable String problem;
    private boolean isAway;
    private Instant lastWatched = Instant.MIN;

    /** @param port null for the usual one */
    public Watch(Job job, @Nullable Integer port) throws IOException {
        this(new ReloadingJob(null, () -> job), key -> true, port);
    }

    Watch(ReloadingJob jobFile, Predicate<String> keys, @Nullable Integer port) throws IOException {
        this.keys = keys;
        this.jobFile = jobFile;
        this.server = new PageServer(port, viewers);
        this.thread = Threads.start("millrace-watch", this::run);
    }

    public URI address() {
        return server.address();
    }

    @Override
    public void close() {
        thread.interrupt();
        server.close();
    }

    private void run() throws InterruptedException {
        try {
            while (true) {
                if (jobFile.reload() || lastWatched.plus(LINGER).isBefore(Instant.now())) {
                    disconnect();
                }
                if (!viewers.isEmpty()) {
                    refresh();
                    lastWatched = Instant.now();
                }
                Thread.sleep(PERIOD.toMillis());
            }
        } finally {
            disconnect();
        }
    }

    private void refresh() {
        Job job = jobFile.job();
        ObjectNode state = ResultJson.object().put("brokenFile", jobFile.isBroken());
        state.set("job", JobDescription.of(job));
        try {
            if (session != null && !session.check()) {
                disconnect();
            }
            if (session == null) {
                viewers.sendState(withProblem(state.deepCopy()));
                session = new WatchSession(job, keys, viewers);
            }
            state.set("live", session.describe());
            problem = null;
        } catch (InterruptException e) {
            throw e;
        } catch (RuntimeException e) {
            disconnect();
            KafkaClients clients = job.kafka().clients();
            isAway = e instanceof TimeoutException;
            String explained = isAway
                    ? "Kafka at " + clients.bootstrapServers() + " does not answer."
                    : (e instanceof JobException ? e : clients.explain(e)).getMessage();
            if (problem == null) {
                Terminal.note("millrace: " + explained);
            }
            problem = explained;
        }
        viewers.sendState(withProblem(state));
    }

    private ObjectNode withProblem(ObjectNode state) {
        return state.put("problem", problem).put("isAway", isAway);
    }

    private void disconnect() {
        if (session != null) {
            session.close();
            session = null;
        }
    }
}
