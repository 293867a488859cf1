package io.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.demo.Scene;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.LocalKafka;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class RunIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();
    private String input;
    private String output;
    private Path job;

    @BeforeEach
    void writeJob() throws IOException {
        input = LOCAL.newTopic("frames");
        output = LOCAL.newTopic("found");
        job = Files.writeString(
                folder.resolve("job.yaml"),
                """
                task: detect
                model: builtin:shapes
                kafka: {bootstrap-servers: "%s", input: %s, output: %s}
                flink: {execution.checkpointing.interval: 300ms}
                """
                        .formatted(LOCAL.bootstrapServers(), input, output));
    }

    @AfterEach
    void killRuns() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    @Test
    void carriesOnAfterAKillAndAfterAStopWithEachRecordOnce() throws Exception {
        feed(0, 30);
        Process first = start("first");
        LOCAL.await(output, 1);
        assertThat(Millrace.run("run", job).err()).contains("is running already");
        feed(30, 55);
        first.destroyForcibly().waitFor();
        feed(55, 60);

        Process second = start("second", "--set", "flink.parallelism.default=2", "--set", "detect.min-score=0.5");
        LOCAL.await(output, 60);
        second.destroy();
        assertThat(second.waitFor()).isZero();
        assertThat(folder.resolve("second"))
                .content()
                .contains("Resuming from", "every result committed")
                .doesNotContain("LOST");

        feed(60, 70);
        start("third");
        LOCAL.await(output, 70);

        assertThat(Millrace.succeed("tail", job, "--max", 70).lines())
                .extracting(result -> result.at("/source/key").asText())
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 70)
                        .mapToObj(number -> number + ".jpg")
                        .toList());
        assertThat(LOCAL.await(output, 70)).hasSize(70);
    }

    @Test
    @Timeout(240)
    void aStopDoesNotWaitForABrokerThatHasGone() throws Exception {
        Process run;
        Path log = folder.resolve("run");
        try (LocalKafka broker = LocalKafka.builder().start()) {
            String servers = "kafka.bootstrap-servers=" + broker.bootstrapServers();
            Millrace.succeed(
                    "feed",
                    job,
                    "--set",
                    servers,
                    Files.write(folder.resolve("0.jpg"), Scene.draw(0).jpeg()));
            // With no checkpoint, the result stays uncommitted, so the savepoint needs the broker.
            run = start(
                    "run",
                    "--set",
                    servers,
                    "--set",
                    "flink.execution.checkpointing.interval=10min",
                    "--set",
                    "flink.execution.checkpointing.min-pause=10min");
            while (!Files.readString(log).contains(" 1 records")) {
                assertThat(run.waitFor(200, TimeUnit.MILLISECONDS))
                        .as(Files.readString(log))
                        .isFalse();
            }
        }
        run.destroy();

        assertThat(run.waitFor()).isZero();
        assertThat(log).content().contains("Stopped without a savepoint: Kafka at", "does not answer");
    }

    @Test
    void aHangUpStopsWithASavepointEvenIfItComesTwice() throws Exception {
        feed(0, 1);
        Process run = start("run");
        LOCAL.await(output, 1);

        new ProcessBuilder("sh", "-c", "kill -HUP $0; sleep 0.1; kill -HUP $0", String.valueOf(run.pid())).start();

        assertThat(run.waitFor()).isZero();
        assertThat(folder.resolve("run")).content().contains("every result committed");
    }

    @Test
    @Timeout(300)
    void aDamagedCheckpointIsRefusedAndCostsNoOlderOne() throws Exception {
        String[] settings = {
            "--set", "flink.execution.checkpointing.num-retained=4",
            "--set", "flink.execution.checkpointing.data-inline-threshold=0"
        };
        feed(0, 3);
        Process first = start("first", (Object[]) settings);
        LOCAL.await(output, 3);
        // By then the oldest that is kept is later than the last result.
        for (long seen = checkpoints().get(0).getKey(); checkpoints().get(0).getKey() < seen + 6; ) {
            Thread.sleep(200);
        }
        first.destroyForcibly().waitFor();
        List<Path> kept = checkpoints().stream().map(Map.Entry::getValue).toList();
        Object[] again =
                Stream.concat(Stream.of("run", job), Stream.of(settings)).toArray();

        // The files have their lengths, so only the restore shows the damage.
        for (Path file : stateFiles(kept.get(0))) {
            Files.write(file, new byte[(int) Files.size(file)]);
        }
        assertThat(Millrace.run(again).err()).contains(kept.get(0) + " is damaged: its state cannot be read");
        Files.write(kept.get(0).resolve("_metadata"), new byte[0]);
        Files.delete(stateFiles(kept.get(1)).get(0));
        Millrace refused = Millrace.run(again);

        assertThat(refused.status()).isOne();
        assertThat(refused.err())
                .contains(
                        "Delete " + kept.get(0) + " and " + kept.get(1) + " to resume from "
                                + kept.get(2).getFileName(),
                        "repeats the results",
                        "--fresh");
        assertThat(checkpoints()).extracting(Map.Entry::getValue).isEqualTo(kept);

        FileUtils.deleteDirectory(kept.get(0).toFile());
        FileUtils.deleteDirectory(kept.get(1).toFile());
        feed(3, 5);
        start("second");
        assertThat(LOCAL.await(output, 5)).hasSize(5);
        while (Files.exists(kept.get(3))) {
            Thread.sleep(200);
        }
    }

    /** By number, newest first. A running job may delete one meanwhile. */
    private List<Map.Entry<Long, Path>> checkpoints() {
        Stream<File> files = Stream.of(folder.resolve(".millrace").toFile());
        for (int depth = 0; depth < 4; depth++) {
            files = files.flatMap(file -> Stream.ofNullable(file.listFiles()).flatMap(Stream::of));
        }
        return files.filter(file -> new File(file, "_metadata").exists())
                .map(file -> Map.entry(Long.valueOf(file.getName().replace("chk-", "")), file.toPath()))
                .sorted(Map.Entry.<Long, Path>comparingByKey().reversed())
                .toList();
    }

    private static List<Path> stateFiles(Path checkpoint) throws IOException {
        try (Stream<Path> files = Files.list(checkpoint)) {
            return files.filter(file -> !file.endsWith("_metadata")).toList();
        }
    }

    @Test
    void aRecreatedTopicIsReadFromItsStartAndTheLossIsShown() throws Exception {
        feed(0, 1);
        Process first = start("first");
        LOCAL.await(output, 1);
        first.destroy();
        first.waitFor();
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", LOCAL.bootstrapServers()))) {
            admin.deleteTopics(List.of(input)).all().get();
        }

        feed(1, 3);

        Process second = start("second");

        assertThat(LOCAL.await(output, 3)).hasSize(3);
        second.destroy();
        second.waitFor();
        assertThat(folder.resolve("second")).content().contains("INPUT LOST: topic " + input, "created again");
    }

    @Test
    void aBackfillThatIsRunAgainTakesOnlyWhatHasComeSince() throws Exception {
        for (int total = 4; total <= 12; total += 4) {
            feed(total - 4, total);

            Millrace.succeed("run", job, "--set", "kafka.bounded-mode=latest-offset");

            assertThat(LOCAL.await(output, total)).hasSize(total);
        }
    }

    private void feed(int from, int to) throws IOException {
        Path pictures = Files.createDirectory(folder.resolve("from-" + from));
        byte[] jpeg = Scene.draw(from).jpeg();
        for (int number = from; number < to; number++) {
            Files.write(pictures.resolve(number + ".jpg"), jpeg);
        }
        Millrace.succeed("feed", job, pictures);
    }

    private Process start(String log, Object... more) throws IOException {
        Process process = Millrace.start(
                folder.resolve(log),
                Stream.concat(Stream.of("run", job), Stream.of(more)).toArray());
        started.add(process);
        return process;
    }
}
