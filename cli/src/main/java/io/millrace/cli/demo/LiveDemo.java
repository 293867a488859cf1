package io.millrace.cli.demo;

import io.millrace.cli.console.Futures;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.feed.Feeder;
import io.millrace.cli.feed.VideoFeed;
import io.millrace.cli.run.LocalJob;
import io.millrace.cli.watch.Watch;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.broker.AdminSession;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** The demo that keeps running: each video is a camera that plays again and again, and the live page shows them. */
final class LiveDemo {
    private LiveDemo() {}

    /** Runs until Ctrl-C. */
    static int run(List<String> pairs, Map<String, Path> cameras, @Nullable Integer port)
            throws IOException, InterruptedException {
        List<String> all =
                Stream.concat(Stream.of("kafka.format=video"), pairs.stream()).toList();
        return DemoRun.withJob(all, (local, job) -> run(local, job, cameras, port));
    }

    private static int run(LocalJob local, Job job, Map<String, Path> cameras, @Nullable Integer port)
            throws IOException, InterruptedException {
        StreamExecutionEnvironment env = local.define(job);
        try (Watch watch = new Watch(job, port);
                Feeder feeder = new Feeder(job.kafka());
                Interruption interruption = new Interruption()) {
            keepOnlyMinutes(job);
            local.submit(env);
            CompletableFuture<Boolean> stop = interruption.requested();
            CompletableFuture<Void> feeding = VideoFeed.loop(feeder, job.task(), cameras, stop);
            Terminal.result("The page is ready at " + watch.address());
            Terminal.note("Ctrl-C stops the demo.");
            try {
                local.watch(CompletableFuture.anyOf(stop, feeding), trace -> {}, () -> {});
            } finally {
                stop.complete(true);
            }
            Futures.join(feeding);
            return 0;
        }
    }

    /** The demo may be left running, and must not fill the disk. Events stay, since the page counts them. */
    private static void keepOnlyMinutes(Job job) {
        List<AlterConfigOp> changes = Stream.of(
                        new ConfigEntry("retention.ms", "600000"), new ConfigEntry("segment.ms", "120000"))
                .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
                .toList();
        try (AdminSession admin = new AdminSession(job.kafka().clients().admin(), Duration.ofMinutes(1))) {
            for (String topic : List.of(
                    job.kafka().topics().inputs().get(0), job.kafka().topics().output())) {
                ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
                admin.call(client -> client.incrementalAlterConfigs(Map.of(resource, changes))
                        .all());
            }
        }
    }
}
