package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.tasks.internal.PictureTaskType;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** One connection to a job's broker, with the threads that read its topics and decode its pictures. */
final class WatchSession implements AutoCloseable {
    /** How long the broker may take over an answer before it counts as away, however patient the job is. */
    private static final Duration PATIENCE = Duration.ofSeconds(8);

    private static final Duration ASK_PERIOD = Duration.ofSeconds(2);

    private final JobKafka kafka;
    private final AdminSession admin;
    private final Board board;
    private final List<Thread> threads = new ArrayList<>();
    private BrokerView view;
    private Instant asked = Instant.now();
    private volatile @Nullable RuntimeException failure;

    WatchSession(Job job, Predicate<String> keys, Viewers viewers) {
        this.board = new Board(job, keys, System::currentTimeMillis);
        Properties client = job.kafka().clients().admin();
        client.remove(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG);
        this.admin = new AdminSession(client, PATIENCE);
        try {
            // The search for a former name is as patient as the job, so the broker must have answered first.
            admin.partitionsOf(job.kafka().topics().output());
            kafka = job.underFormerName(name -> false).kafka();
            view = BrokerView.ask(admin, kafka);
        } catch (RuntimeException e) {
            admin.close();
            throw e;
        }
        board.setHeld(view.isHeld());
        start("millrace-watch-topics", new TopicFollower(job, view.partitions().keySet(), board)::run);
        if (job.task().type() instanceof PictureTaskType) {
            start("millrace-watch-frames", new FrameSender(job, board, viewers)::run);
        }
    }

    /** Whether the topics are still those that it reads. It throws what a Kafka client has thrown. */
    boolean check() {
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        }
        if (asked.plus(ASK_PERIOD).isAfter(Instant.now())) {
            return true;
        }
        BrokerView before = view;
        view = BrokerView.ask(admin, kafka);
        asked = Instant.now();
        board.setHeld(view.isHeld());
        return view.partitions().equals(before.partitions());
    }

    ObjectNode describe() {
        return board.describe().put("lag", view.lag());
    }

    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
        admin.close();
    }

    private void start(String name, Threads.Work work) {
        threads.add(Threads.start(name, () -> {
            try {
                work.run();
            } catch (InterruptException e) {
                throw e;
            } catch (RuntimeException e) {
                failure = e;
            }
        }));
    }
}
