package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.local.LocalKafka;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A folder of state that a release wrote, with its job files and the data of the broker that they ran against. */
record ReleasedState(Path folder) {
    /** Restored with this, a job that ignored its state would repeat results. */
    static final String FROM_THE_START = "kafka.startup-mode=earliest-offset";

    Path resolve(String name) {
        return folder.resolve(name);
    }

    /** A broker on a copy of the data, in which nothing expires. It outlives a test, so its folder is in the build's. */
    LocalKafka.Builder broker() {
        try (FileSystem zip = FileSystems.newFileSystem(resolve("broker.zip"))) {
            Path data = Files.createTempDirectory(Path.of("target"), "released-broker-");
            copy(zip.getPath("kafka-logs"), data.resolve("kafka-logs"));
            return LocalKafka.builder()
                    .dataFolder(data)
                    .property("log.retention.ms", "-1")
                    .property("transaction.remove.expired.transaction.cleanup.interval.ms", "2000000000")
                    .property("producer.id.expiration.check.interval.ms", "2000000000");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts {@code run} at parallelism 3, on a copy of a job's file and of the state folder with its name. */
    Process run(Path scratch, String jobFile, String name, String bootstrapServers) throws IOException {
        for (String file : List.of(jobFile, "vocoder.onnx")) {
            Files.copy(resolve(file), scratch.resolve(file));
        }
        copy(resolve(name), scratch.resolve(".millrace").resolve(name));
        return Millrace.start(
                scratch.resolve("log"),
                "run",
                scratch.resolve(jobFile),
                "--set=kafka.bootstrap-servers=" + bootstrapServers,
                "--set=" + FROM_THE_START,
                "--set=flink.parallelism.default=3");
    }

    static void awaitResumed(Process run, Path scratch) throws IOException, InterruptedException {
        Path log = scratch.resolve("log");
        while (run.isAlive() && !Files.readString(log).contains("Running")) {
            Thread.sleep(200);
        }
        assertThat(log).content().contains("Resuming from", "Running");
    }

    /** The samples of one key, joined. */
    static float[] sound(List<ConsumerRecord<byte[], byte[]>> pieces, String key) {
        FloatBuffer samples = FloatBuffer.allocate(10_000);
        pieces.stream()
                .filter(piece -> key.equals(new String(piece.key(), UTF_8)))
                .forEach(piece -> samples.put(ByteBuffer.wrap(piece.value())
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asFloatBuffer()));
        return Arrays.copyOf(samples.array(), samples.position());
    }

    static boolean haveEnded(List<ConsumerRecord<byte[], byte[]>> pieces, int utterances) {
        return pieces.stream()
                        .filter(piece -> piece.headers().lastHeader("millrace.audio.end") != null)
                        .count()
                >= utterances;
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = to.resolve(from.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
    }
}
