package io.millrace.jobs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubmissionTest {
    private static final String JOB =
            """
            name: doors
            task: detect
            model: models/shapes.millrace
            detect: {labels: names.txt, classes: [round]}
            kafka: {bootstrap-servers: "localhost:9092", input: in, output: out, check: false}
            """;
    private static final Map<String, String> MANAGED =
            Map.of("execution.program-config.enabled", "false", "execution.checkpointing.interval", "1 min");

    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void writeAJobWithItsFiles() throws IOException {
        file = Files.writeString(folder.resolve("job.yaml"), JOB);
        Files.writeString(folder.resolve("names.txt"), "round\nboxy\npointed\n");
        Model.read("builtin:shapes")
                .save(Files.createDirectory(folder.resolve("models")).resolve("shapes.millrace"));
    }

    @Test
    void aJobFileAtAUriFindsItsModelAndLabelsBesideIt() throws IOException {
        StreamGraph graph = build(Map.of(), file.toUri().toString());

        assertThat(graph.getJobName()).isEqualTo("doors");
        assertThat(graph.getUserArtifacts()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"'', --set=name=doors", "my/jobs/, classpath:/my/jobs/job.yaml"})
    void soDoesOneInsideTheJar(String inside, String argument) throws IOException {
        Path jar = folder.resolve("job.jar");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (String name : List.of("job.yaml", "names.txt", "models/shapes.millrace")) {
                zip.putNextEntry(new ZipEntry(inside + name));
                Files.copy(folder.resolve(name), zip);
            }
        }
        try (URLClassLoader classes = new URLClassLoader(
                        new URL[] {jar.toUri().toURL()}, getClass().getClassLoader());
                TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(classes)) {
            assertThat(build(Map.of(), argument).getUserArtifacts()).hasSize(1);
        }
    }

    @Test
    void aFolderOfVersionsInsideTheJarTravelsWithTheJob() throws IOException {
        Path jar = folder.resolve("job.jar");
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(jar))) {
            zip.putNextEntry(new ZipEntry("job.yaml"));
            zip.write(JOB.replace("models/shapes.millrace", "models").getBytes(UTF_8));
            zip.putNextEntry(new ZipEntry("names.txt"));
            Files.copy(folder.resolve("names.txt"), zip);
            zip.putNextEntry(new ZipEntry("models/7.millrace"));
            Files.copy(folder.resolve("models/shapes.millrace"), zip);
        }
        try (URLClassLoader classes = new URLClassLoader(
                        new URL[] {jar.toUri().toURL()}, getClass().getClassLoader());
                TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(classes)) {
            assertThat(build(Map.of()).getUserArtifacts()).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "classpath:none.yaml, 'classpath:none.yaml: the jar has no such job file'",
        "file:///none/job.yaml, 'file:///none/job.yaml: there is no such job file'",
        "nofs://bucket/job.yaml, 'nofs://bucket/job.yaml: cannot be read: Could not find a file system'",
        "nofs://me:secret@bucket/job.yaml, 'nofs://bucket/job.yaml: cannot be read'",
        "--set=name=doors, Usage"
    })
    void aJobFileThatIsNotThereIsRefusedByItsName(String argument, String start) {
        assertThatThrownBy(() -> build(Map.of(), argument))
                .isInstanceOf(JobException.class)
                .hasMessageStartingWith(start)
                .hasMessageNotContaining("secret");
    }

    @Test
    void aClusterThatForbidsOptionsKeepsItsOwnAndStillGetsTheModelAndTheName() throws IOException {
        StreamExecutionEnvironment env = environment(MANAGED);
        Map<String, String> before = env.getConfiguration().toMap();

        StreamGraph graph = Submission.build(new String[] {file.toString()}, env);

        assertThat(env.getConfiguration().toMap()).isEqualTo(before);
        assertThat(graph.getJobName()).isEqualTo("doors");
        assertThat(graph.getUserArtifacts()).hasSize(1);
    }

    @Test
    void theDefaultsThatAreLeftOutAreNamedAndThoseThatAreAllowedAreSet() {
        Map<String, String> cluster = new HashMap<>(MANAGED);
        cluster.put("execution.program-config.wildcards", "pipeline.object-reuse;restart-strategy");
        StreamExecutionEnvironment env = environment(cluster);
        List<String> warnings = new ArrayList<>();

        Job.read(file, List.of()).define(env, warnings::add);

        assertThat(env.getConfiguration().toMap()).containsKeys("pipeline.object-reuse", "restart-strategy.type");
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("execution.buffer-timeout.interval=0", "pipeline.generic-types=false")
                .doesNotContain("object-reuse", "restart-strategy", "checkpointing.interval");
    }

    @Test
    void anOptionOfTheJobFileThatIsForbiddenIsRefused() {
        assertThatThrownBy(() -> build(MANAGED, file.toString(), "--set", "flink.parallelism.default=3"))
                .isInstanceOf(JobException.class)
                .hasMessageContaining("flink.parallelism.default cannot be set by a job here");
    }

    @Test
    void anOlderKeyNameCountsAsTheCurrentOne() throws IOException {
        StreamExecutionEnvironment env = environment(Map.of(
                "execution.buffer-timeout", "70ms",
                "execution.checkpointing.dir", "file:///of-the-cluster"));

        Job.read(file, List.of("flink.state.checkpoints.dir=file:///of-the-job"))
                .define(env, warning -> {});

        assertThat(env.getConfiguration().get(ExecutionOptions.BUFFER_TIMEOUT)).isEqualTo(Duration.ofMillis(70));
        assertThat(env.getConfiguration().get(CheckpointingOptions.CHECKPOINTS_DIRECTORY))
                .endsWith("of-the-job");
    }

    private static StreamGraph build(Map<String, String> cluster, String... arguments) throws IOException {
        return Submission.build(arguments, environment(cluster));
    }

    private static StreamExecutionEnvironment environment(Map<String, String> cluster) {
        return new StreamExecutionEnvironment(Configuration.fromMap(cluster));
    }
}
