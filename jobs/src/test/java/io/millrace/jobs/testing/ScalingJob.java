package io.millrace.jobs.testing;

import io.millrace.engine.testing.Models;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.local.KafkaAndFlink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/** A job that copies numbers from its input to its output, and the broker's side of it, for tests of what Kafka can do. */
public final class ScalingJob implements AutoCloseable {
    public final TestJob job;
    public final AdminSession broker;
    private final KafkaAndFlink local;
    private final Path folder;

    public ScalingJob(KafkaAndFlink local, Path folder, int inputPartitions) {
        this.local = local;
        this.folder = folder;
        job = TestJob.of(local, "tensor", Models.write(Models.scaling(1), folder.resolve("same.onnx")))
                .withTopics(
                        local.newTopic("in", inputPartitions, Map.of()),
                        local.newTopic("out", 1, Map.of()),
                        local.newTopic("dead", 1, Map.of()))
                .with("flink.parallelism.default=1");
        broker = new AdminSession(job.job().kafka().clients().admin(), Duration.ofMinutes(1));
    }

    /** Sends each number as a record to a partition of the input, under that partition's number as its key. */
    public void send(int partition, int... numbers) {
        send(job.input(), partition, numbers);
    }

    public void send(String topic, int partition, int... numbers) {
        for (int number : numbers) {
            local.send(new ProducerRecord<>(topic, partition, new byte[] {(byte) partition}, Records.row(number)));
        }
    }

    /** The committed results, once this number is among them. Jobs may have failed on the way. */
    public List<Integer> resultsUpTo(int last) throws InterruptedException {
        List<Integer> numbers = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> reader =
                new KafkaConsumer<>(job.job().kafka().clients().consumer())) {
            TopicPartition output = new TopicPartition(job.output(), 0);
            reader.assign(List.of(output));
            reader.seek(output, 0);
            Waiting.until(last + " is among the results", () -> {
                reader.poll(Duration.ofMillis(200)).forEach(result -> numbers.add((int) Records.scaled(result)[0]));
                return numbers.contains(last);
            });
        }
        return numbers;
    }

    /** Stops a job, and gives the pair that restores it. */
    public String stop(JobClient running) throws Exception {
        awaitTasks(running);
        return restoring(running.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get());
    }

    /** A savepoint that does not stop the job commits nothing, so it stands for a checkpoint just before a crash. */
    public String savepoint(JobClient running) throws Exception {
        awaitTasks(running);
        return restoring(running.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get());
    }

    public void cancel(JobClient running) throws Exception {
        running.cancel().get();
        Waiting.until("the job has ended", () -> running.getJobStatus().get().isGloballyTerminalState());
    }

    public void awaitTasks(JobClient running) throws InterruptedException {
        Waiting.until(
                "all tasks run", () -> local
                        .flink()
                        .miniCluster()
                        .getArchivedExecutionGraph(running.getJobID())
                        .get()
                        .getAllVertices()
                        .values()
                        .stream()
                        .allMatch(vertex -> vertex.getAggregateState() == ExecutionState.RUNNING
                                && Stream.of(vertex.getTaskVertices())
                                        .allMatch(task -> task.getExecutionState() == ExecutionState.RUNNING)));
    }

    /** Waits until the output holds this many records and markers, committed or not. */
    public void awaitWritten(long offsets) throws InterruptedException {
        TopicPartition output = new TopicPartition(job.output(), 0);
        Waiting.until(
                "the results are written",
                () -> broker.call(admin -> admin.listOffsets(Map.of(output, OffsetSpec.latest()))
                                        .partitionResult(output))
                                .offset()
                        >= offsets);
    }

    /** The open transactions whose ids hold the job's default prefix. */
    public List<String> openTransactions() {
        return broker.openTransactions().stream()
                .filter(id -> id.contains(job.job().kafka().transactionalIdPrefix()))
                .toList();
    }

    /** The sum of the offsets that the job's default group has. */
    public long groupOffset() {
        return broker.offsetsOf(job.job().kafka().groupId()).values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    @Override
    public void close() {
        broker.close();
    }

    private static String restoring(String savepoint) {
        return "flink.execution.state-recovery.path=" + savepoint;
    }
}
