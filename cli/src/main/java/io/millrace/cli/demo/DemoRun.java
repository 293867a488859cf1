package io.millrace.cli.demo;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Futures;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.feed.Feeder;
import io.millrace.cli.run.LocalJob;
import io.millrace.cli.tail.TopicReader;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.local.LocalKafka;
import io.millrace.tasks.internal.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The real job, on a broker and a MiniCluster that last only for it. */
final class DemoRun {
    /** Puts the demo's input into the topic. */
    interface Input {
        void send(Feeder feeder) throws IOException;
    }

    /** What a demo does with its job, once the broker and the cluster are up. */
    interface Use<T> {
        T run(LocalJob local, Job job) throws IOException, InterruptedException;
    }

    private DemoRun() {}

    /**
     * Runs the job that the pairs describe, as a backfill.
     *
     * @return its results, then its dead letters, and then any events
     */
    static List<ConsumerRecord<byte[], byte[]>> run(List<String> pairs, Input input)
            throws IOException, InterruptedException {
        return withJob(pairs, (local, job) -> run(local, job.with("kafka.bounded-mode=latest-offset"), input));
    }

    static <T> T withJob(List<String> pairs, Use<T> use) throws IOException, InterruptedException {
        try (TemporaryFolder checkpoints = new TemporaryFolder()) {
            List<String> all = new ArrayList<>(
                    List.of("name=demo", "kafka.input=input", "kafka.output=output", "flink.parallelism.default=2"));
            all.addAll(pairs);
            all.addAll(List.of("flink.restart-strategy.type=none", LocalJob.checkpointsIn(checkpoints.path())));
            Settings settings = Job.taskOf(all).settings();
            Terminal.note("Starting a Kafka broker and a Flink MiniCluster ...");
            CompletableFuture<LocalKafka> starting = CompletableFuture.supplyAsync(LocalKafka.builder()::start);
            try (LocalJob local = new LocalJob(settings, "0")) {
                all.add("kafka.bootstrap-servers=" + Futures.join(starting).bootstrapServers());
                return use.run(local, Job.of(all));
            } finally {
                starting.thenAccept(LocalKafka::close)
                        .exceptionally(neverStarted -> null)
                        .join();
            }
        }
    }

    private static List<ConsumerRecord<byte[], byte[]>> run(LocalJob local, Job job, Input input)
            throws IOException, InterruptedException {
        JobKafka kafka = job.kafka();
        StreamExecutionEnvironment env = local.define(job);
        try (Feeder feeder = new Feeder(kafka)) {
            input.send(feeder);
            Terminal.note("Sent " + feeder.summary() + ". Running the job ...");
        }
        try (Interruption interruption = new Interruption()) {
            local.submit(env);
            if (!local.watch(interruption.requested(), trace -> {}, () -> {})) {
                throw new CommandFailure("interrupted");
            }
        }
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (String topic : kafka.topics().written()) {
            try (TopicReader reader = new TopicReader(kafka, topic)) {
                records.addAll(reader.toEnd());
            }
        }
        return records;
    }
}
