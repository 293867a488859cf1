package io.millrace.jobs;

import static io.millrace.jobs.testing.Records.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Model;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.testing.TinyVocoder;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.internal.ProcessCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The built jars on a cluster of separate processes that also serves SQL, through Flink's own client. */
class ClusterIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink().withTimeout(Duration.ofMinutes(5));

    private static final String JAR = "target/millrace-jobs.jar";
    private static final String SLIM = "target/millrace-jobs-slim.jar";

    @TempDir
    Path folder;

    /** {@link SecuredKafkaIT} runs the slim jar. */
    @Test
    void theJarRunsJobsOnTwoTaskManagersWithModelsThatOnlyTheClientHad() throws Exception {
        Path client = Files.createDirectory(folder.resolve("client"));
        Model.read("builtin:shapes").save(client.resolve("shapes.millrace"));
        TestJob pictures = TestJob.of(LOCAL, "detect", "shapes.millrace");
        TinyVocoder.write(1, client.resolve("vocoder.onnx"));
        // With three of the four slots, its records cross from one TaskManager to the other.
        TestJob audio = TestJob.of(LOCAL, "audio", "vocoder.onnx")
                .with(
                        "audio.encoding=f32le",
                        "flink.parallelism.default=3",
                        "flink.execution.checkpointing.dir="
                                + folder.resolve("checkpoints").toUri());
        List<Path> lib = List.of(Path.of("target/flink-sql-connector-kafka.jar"));
        Map<String, String> options = Map.of("taskmanager.numberOfTaskSlots", "2");

        try (ProcessCluster cluster = new ProcessCluster(
                folder.resolve("cluster"),
                options,
                lib,
                Map.of("MILLRACE_CACHE", client.resolve("cache").toString()))) {
            cluster.startJobManager();
            assertThat(submit(cluster, pictures.write(client.resolve("detect.yaml")), "door"))
                    .contains("Warning: checkpoints stay in the JobManager's memory");
            assertThat(submit(cluster, audio.write(client.resolve("audio.yaml")), "calls"))
                    .contains("buffer-debloat");
            Utils.delete(client.toFile());
            cluster.startTaskManager();
            cluster.startTaskManager();

            IntStream.range(0, 8)
                    .forEach(seed -> LOCAL.send(
                            pictures.input(), "" + seed, Scene.draw(seed).jpeg()));
            LOCAL.send(pictures.input(), "bad", new byte[] {1, 2, 3});

            assertThat(LOCAL.await(pictures.output(), 8))
                    .hasSize(8)
                    .allSatisfy(result -> Records.expectShapesOf(
                            Scene.draw(Long.parseLong(Records.key(result))), json(result.value())));
            assertThat(Records.headers(
                            LOCAL.await(pictures.deadLetters(), 1).get(0).headers()))
                    .containsEntry("millrace.job", "door");
            for (int call = 0; call < 4; call++) {
                float[] steps = TinyVocoder.utterance(call, 8);
                assertThat(hear(audio, "call-" + call, steps)).containsExactly(TinyVocoder.sound(1, steps));
            }
            if (OS.LINUX.isCurrentOs()) {
                try (Stream<Path> files = Files.walk(folder)) {
                    assertThat(files.map(Path::getFileName).map(Path::toString))
                            .noneMatch(name -> name.contains("onnxruntime"));
                }
            }
        }
    }

    @Test
    void theSlimJarWithoutItsRuntimeSaysSoWithNoStackTrace() throws Exception {
        try (ProcessCluster cluster = new ProcessCluster(folder, Map.of(), List.of(), Map.of())) {
            ProcessCluster.Run refused = cluster.flink("run", SLIM, "../config/detect.yaml");

            assertThat(refused.exitCode()).isOne();
            assertThat(refused.output())
                    .contains("needs ONNX Runtime's jar in Flink's lib/")
                    .doesNotContain("\tat ");
        }
    }

    @Test
    void theJarsHoldNoLibraryUnderANameThatFlinkOrItsUsersHave() throws IOException {
        try (ZipFile jar = new ZipFile(JAR)) {
            assertThat(jar.stream().map(ZipEntry::getName))
                    .contains("io/millrace/jobs/JobMain.class")
                    .noneMatch(name -> name.matches(
                            "(com/(fasterxml|google)|org/(yaml|slf4j|apache/(commons|flink))|kafka/server)/.*\\.class"
                                    + "|.*\\.(pdb|dSYM).*"));
        }
    }

    @Test
    void theMainClassLoadsOnJava11SoThatItCanRefuseIt() throws IOException {
        try (ZipFile jar = new ZipFile(SLIM)) {
            byte[] main = jar.getInputStream(jar.getEntry("io/millrace/jobs/JobMain.class"))
                    .readAllBytes();
            assertThat(ByteBuffer.wrap(main).getShort(6))
                    .as("the class file's major version")
                    .isEqualTo((short) 55);
        }
    }

    /** Returns what the client printed. */
    private static String submit(ProcessCluster cluster, Path jobFile, String name) throws Exception {
        ProcessCluster.Run run = cluster.flink("run", "-d", JAR, jobFile.toString(), "--set", "name=" + name);
        assertThat(run.exitCode()).as(run.output()).isZero();
        return run.output();
    }

    /** Sends an utterance in two chunks, and joins the samples that come back. */
    private static float[] hear(TestJob job, String key, float[] steps) {
        String end = "millrace.audio.end";
        LOCAL.send(job.input(), key, TinyVocoder.npy(Arrays.copyOf(steps, 3)));
        ProducerRecord<byte[], byte[]> last = new ProducerRecord<>(
                job.input(), key.getBytes(UTF_8), TinyVocoder.npy(Arrays.copyOfRange(steps, 3, steps.length)));
        last.headers().add(end, "true".getBytes(UTF_8));
        LOCAL.send(last);

        ByteArrayOutputStream pcm = new ByteArrayOutputStream();
        LOCAL
                .await(job.output(), all -> all.stream()
                        .anyMatch(one ->
                                key.equals(Records.key(one)) && one.headers().lastHeader(end) != null))
                .stream()
                .filter(one -> key.equals(Records.key(one)))
                .forEach(one -> pcm.writeBytes(one.value()));
        float[] samples = new float[pcm.size() / Float.BYTES];
        ByteBuffer.wrap(pcm.toByteArray())
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(samples);
        return samples;
    }
}
