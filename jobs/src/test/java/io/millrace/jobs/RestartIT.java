package io.millrace.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.jobs.testing.ScalingJob;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.tasks.internal.settings.JobException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.JobClient;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Jobs that are started again, twice, or with other settings. */
class RestartIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private static final String[] NO_CHECKPOINTS = {
        "flink.execution.checkpointing.interval=10min", "flink.execution.checkpointing.min-pause=10min"
    };

    private ScalingJob scaling;
    private TestJob job;

    @BeforeEach
    void makeTopics(@TempDir Path folder) {
        scaling = new ScalingJob(LOCAL, folder, 2);
        job = scaling.job;
    }

    @AfterEach
    void close() {
        scaling.close();
    }

    @Test
    void abortedResultsComeBackOnceAndInOrderThroughARescale() throws Exception {
        String crashed = crashBeforeCommit(job.with("flink.parallelism.default=2"));
        scaling.broker.abort(scaling.openTransactions());
        scaling.send(0, 3);
        scaling.send(1, 13);

        job.with(crashed, "flink.parallelism.default=3").start();

        scaling.resultsUpTo(3);
        List<Integer> results = scaling.resultsUpTo(13);
        assertThat(results).filteredOn(number -> number < 10).containsExactly(1, 2, 3);
        assertThat(results).filteredOn(number -> number > 10).containsExactly(11, 12, 13);
    }

    @Test
    void anotherGuaranteeAndNameStillFinishTheCheckpointsTransaction() throws Exception {
        String crashed = crashBeforeCommit(job);
        scaling.send(0, 3);

        job.with(crashed, "kafka.delivery-guarantee=at-least-once", "name=" + job.input())
                .start();

        assertThat(scaling.resultsUpTo(3)).containsExactlyInAnyOrder(1, 2, 3, 11, 12);
        assertThat(scaling.openTransactions()).isEmpty();
    }

    @Test
    void withoutItsStateAJobAnswersUncommittedInputAgainOrIsRefusedUnderANewName() throws Exception {
        crashBeforeCommit(job);
        String open = scaling.openTransactions().get(0);
        assertThat(scaling.groupOffset()).isZero();

        assertThatThrownBy(() -> job.with("name=" + job.input()).job().kafka().checkIdentity(false))
                .isInstanceOf(JobException.class)
                .hasMessageContainingAll(open, job.output(), "forceTerminateTransaction");

        scaling.send(0, 3);
        job.with("kafka.delivery-guarantee=at-least-once").start();
        scaling.resultsUpTo(3);
        assertThat(scaling.resultsUpTo(12)).containsExactlyInAnyOrder(1, 2, 3, 11, 12);
    }

    @Test
    void aNewPrefixUnderTheOldNameAbortsWhatTheStateDoesNotHold() throws Exception {
        String stopped = scaling.stop(started(job));
        crashBeforeCommit(job.with(stopped));

        job.with(stopped, "kafka.transactional-id-prefix=" + job.input()).start();

        scaling.send(0, 3);
        scaling.resultsUpTo(3);
        assertThat(scaling.resultsUpTo(12)).containsExactlyInAnyOrder(0, 1, 2, 3, 11, 12);
    }

    @Test
    void stateFromBeforeACrashUnderAnotherPrefixIsRefused() throws Exception {
        String stopped = scaling.stop(started(job));
        crashBeforeCommit(job.with(
                stopped,
                "kafka.transactional-id-prefix=own-" + job.job().kafka().transactionalIdPrefix()));
        String open = scaling.openTransactions().get(0);

        JobClient refused = job.with(stopped).start();

        assertThatThrownBy(() -> refused.getJobExecutionResult().get(2, TimeUnit.MINUTES))
                .rootCause()
                .hasMessageContainingAll(open, "forceTerminateTransaction");
    }

    @Test
    void aBackfillFromARunningJobsSavepointLeavesItsTransactionsAlone() throws Exception {
        String savepoint = crashBeforeCommit(job);
        job.start();
        scaling.resultsUpTo(12);
        String copy = LOCAL.newTopic("copy");

        job.with(savepoint, "name=" + copy, "kafka.output=" + copy).start();
        scaling.send(0, 3);
        LOCAL.await(copy, 1);

        scaling.send(0, 4);
        assertThat(scaling.resultsUpTo(4)).containsExactlyInAnyOrder(1, 2, 3, 4, 11, 12);
    }

    @Test
    void aBackfillsStateIsRefusedForALiveJob() throws Exception {
        String stopped = scaling.stop(started(job));
        scaling.send(0, 1);
        String backfills;
        // The backfill cannot end while a transaction before its last offset is open.
        try (KafkaProducer<byte[], byte[]> blocker = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        LOCAL.bootstrapServers(),
                        "transactional.id",
                        job.input(),
                        "transaction.timeout.ms",
                        "600000"),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            blocker.initTransactions();
            blocker.beginTransaction();
            blocker.send(new ProducerRecord<>(job.input(), 0, null, new byte[0]))
                    .get();
            JobClient backfill = job.with(stopped, "kafka.bounded-mode=latest-offset", "flink.parallelism.default=1")
                    .start();
            scaling.resultsUpTo(1);
            backfills = scaling.stop(backfill);
            blocker.abortTransaction();
        }

        JobClient refused = job.with(backfills).start();

        assertThatThrownBy(() -> refused.getJobExecutionResult().get(2, TimeUnit.MINUTES))
                .rootCause()
                .hasMessageContaining("Keep its kafka.bounded-mode");
    }

    @Test
    void aBackfillFromALiveJobsSavepointEnds() throws Exception {
        String stopped = scaling.stop(started(job));
        scaling.send(0, 2, 3);

        job.with(stopped, "kafka.bounded-mode=latest-offset")
                .start()
                .getJobExecutionResult()
                .get(2, TimeUnit.MINUTES);

        assertThat(scaling.resultsUpTo(3)).containsExactly(0, 2, 3);
    }

    @Test
    void aSecondJobOfOneNameIsRefusedAndTheFirstIsUnharmed() throws Exception {
        JobClient first = job.with("flink.restart-strategy.type=none").start();
        scaling.send(0, 1);
        scaling.resultsUpTo(1);
        TestJob backfill = job.with(
                "kafka.bounded-mode=latest-offset",
                "kafka.startup-mode=earliest-offset",
                "kafka.group-id=" + job.input(),
                "flink.restart-strategy.type=fixed-delay");

        JobClient unchecked = backfill.start();
        assertThatThrownBy(() -> job.job().kafka().checkIdentity(false)).hasMessageContaining("set `name`");
        assertThatThrownBy(() -> unchecked.getJobExecutionResult().get())
                .rootCause()
                .hasMessageContaining("set `name`");

        scaling.send(0, 2);
        assertThat(scaling.resultsUpTo(2)).containsExactly(1, 2);
        assertThat(first.getJobStatus().get()).isEqualTo(JobStatus.RUNNING);
    }

    @Test
    void aJobKeepsItsNameAndPositionWhenItsFirstInputChanges() throws Exception {
        scaling.send(0, 1, 2);
        job.with("kafka.bounded-mode=latest-offset")
                .start()
                .getJobExecutionResult()
                .get();
        Waiting.until("the offsets are committed", () -> scaling.groupOffset() == 2);
        String other = LOCAL.newTopic("other");

        assertThat(job.with("kafka.input=" + other + "," + job.input())
                        .job()
                        .underFormerName(name -> false)
                        .name())
                .isEqualTo(job.job().name());
        assertThat(job.with("kafka.input=" + other)
                        .job()
                        .underFormerName(name -> false)
                        .name())
                .isEqualTo("tensor-" + other + "-" + job.output());
    }

    @Test
    void aRemovedInputIsNotReadAfterARestore() throws Exception {
        String other = LOCAL.newTopic("other", 1, Map.of());
        JobClient both = job.with("kafka.input=" + job.input() + "," + other).start();
        scaling.send(other, 0, 1);
        scaling.resultsUpTo(1);
        String stopped = scaling.stop(both);
        scaling.send(other, 0, 99);

        job.with(stopped).start();

        scaling.send(0, 2);
        scaling.resultsUpTo(2);
        scaling.send(0, 3);
        assertThat(scaling.resultsUpTo(3)).containsExactly(1, 2, 3);
    }

    @Test
    void aJobFromTheLatestOffsetsThatDiesBeforeItsFirstCheckpointBeginsWhereItDid() throws Exception {
        TestJob latest = job.with("kafka.startup-mode=latest-offset");
        scaling.send(0, 99);
        JobClient first = latest.with(NO_CHECKPOINTS).start();
        Waiting.until("it has begun", () -> scaling.groupOffset() == 1);
        scaling.send(0, 1);
        scaling.cancel(first);
        scaling.send(0, 2);

        latest.start();

        assertThat(scaling.resultsUpTo(2)).containsExactly(1, 2);
    }

    /** Returns when the job has answered the number 0. */
    private JobClient started(TestJob first) throws Exception {
        scaling.send(0, 0);
        JobClient running = first.start();
        scaling.resultsUpTo(0);
        return running;
    }

    /** Leaves four results in open transactions, and gives the pair that restores the checkpoint that holds them. */
    private String crashBeforeCommit(TestJob first) throws Exception {
        scaling.send(0, 1, 2);
        scaling.send(1, 11, 12);
        JobClient running = first.with(NO_CHECKPOINTS).start();
        scaling.awaitWritten(4);
        String savepoint = scaling.savepoint(running);
        scaling.cancel(running);
        assertThat(scaling.openTransactions()).isNotEmpty();
        return savepoint;
    }
}
