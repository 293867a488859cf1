package io.millrace.jobs.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.task.TensorTask;
import io.millrace.jobs.internal.kafka.JobTopics;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Scope;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import io.millrace.tasks.internal.settings.JobException;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobFileTest {
    private static final String MINIMAL =
            """
            task: tensor
            model: models/twice.onnx
            kafka:
              bootstrap-servers: localhost:9092
              input: frames
              output: found
            """;

    @TempDir
    Path folder;

    @Test
    void fiveKeysAreEnough() throws IOException {
        Job job = read(MINIMAL);

        assertThat(job.name()).isEqualTo("tensor-frames-found");
        assertThat(job.kafka().topics()).isEqualTo(new JobTopics(List.of("frames"), "found", "frames.dead", null));
        assertThat(job.kafka().groupId()).isEqualTo("millrace-tensor-frames-found");
        assertThat(job.kafka().clients().isExactlyOnce()).isTrue();
        assertThat(job.kafka().clients().consumer()).containsEntry("isolation.level", "read_committed");
        assertThat(job.task().model())
                .usingRecursiveComparison()
                .isEqualTo(ModelSettings.of(folder.resolve("models/twice.onnx").toString()));
    }

    @Test
    void everyEngineKeyAndLimitReachesTheModelInAnySpelling() throws IOException {
        Job job = read(
                MINIMAL
                        + """
                engine: {threads: 3, scope: task-manager, batch: {size: 8}, batch.wait: 0ms, device: "cuda:1"}
                engine.timeout: 2 min
                engine.refresh: 500ms
                limits: {record-size: 5MiB, pixels: 1000, tensor-size: 4096, nesting: 9}
                """,
                "engine.optimize=none",
                "model=hf://owner/repo/a.onnx");

        EngineOptions options = EngineOptions.DEFAULT
                .withThreads(3)
                .withBatchSize(8)
                .withDevice(EngineOptions.Device.CUDA, 1)
                .withTimeout(Duration.ofMinutes(2))
                .withOptimize(EngineOptions.Optimize.NONE);
        assertThat(job.task().model())
                .usingRecursiveComparison()
                .isEqualTo(ModelSettings.of("hf://owner/repo/a.onnx")
                        .withOptions(options)
                        .withScope(Scope.TASK_MANAGER)
                        .withBatchWait(Duration.ZERO)
                        .withRefresh(Duration.ofMillis(500))
                        .withLimits(new Limits(5 << 20, 1000, 4096, 9)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,no", "a, no", "[a, no]", "['a', \"no\"]"})
    void aPairGivesAList(String list) throws IOException {
        assertThat(read(MINIMAL, "kafka.input=" + list).kafka().topics().inputs())
                .containsExactly("a", "no");
    }

    @Test
    void aPairsPathStartsFromTheWorkingFolderAndAnEmptyOneRestoresTheDefault() throws IOException {
        Job job = read(MINIMAL + "name: door\n", "model=mine.onnx", "name=");

        assertThat(job.task().model().location()).isEqualTo("mine.onnx");
        assertThat(job.name()).isEqualTo("tensor-frames-found");
    }

    @Test
    void anEmptyPairEmptiesAMapButKeepsAnEmptyKafkaProperty() throws IOException {
        String typed = MINIMAL + "  properties: {client.rack: a}\nflink: {parallelism.default: 3}\nengine.threads: 4\n";

        Job job = read(typed, "flink=", "engine=", "flink.pipeline.name=b", "kafka.properties.client.rack=");

        assertThat(job.ownFlinkOptions()).isEqualTo(Map.of("pipeline.name", "b"));
        assertThat(job.task().model().options().threads()).isEqualTo(1);
        assertThat(job.kafka().clients().consumer()).containsEntry("client.rack", "");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "sensor.rate | ~~",
                "colour | ~~",
                "max-age | ; did you mean 'kafka.max-age'?",
                "kafka.engine.threads | ; did you mean 'engine.threads'?",
                "engine.batch_size | ; did you mean 'engine.batch.size'?",
                "flnk.parallelism.default | ; did you mean 'flink.parallelism.default'?",
                "limits.size | ; the keys under limits are record-size, pixels"
            })
    void aHintNamesOnlyAKeyThatIsCloseToTheTypedOne(String key, String hint) {
        String problem = problems(MINIMAL, key + "=1").get(0);

        assertThat(problem).startsWith("--set: unknown key '" + key + "'" + hint);
        assertThat(problem.contains("did you mean")).isEqualTo(hint.contains("did you mean"));
    }

    @Test
    void jsonRecordsNeedAnImageFieldWhichOnlyAPictureTaskHas() {
        assertThat(problems(MINIMAL, "task=detect", "kafka.format=json"))
                .containsExactly("--set: kafka.format json needs kafka.image-field to find the picture");
        assertThat(problems(MINIMAL, "kafka.image-field=/image"))
                .containsExactly("--set: kafka.image-field does not apply to the task tensor");
    }

    @Test
    void allProblemsComeTogetherWithTheirLines() {
        String typed =
                """
                task: tensor
                modle: a.onnx
                kafka:
                  bootstrap-servers: localhost
                  input: frames
                  max-age: 10
                  propertys: {acks: all}
                output: found
                kafka.input: others
                engine: 2
                """;

        assertThat(problems(typed, "engine.threads=0", "oops"))
                .containsExactlyInAnyOrder(
                        "job.yaml:2: unknown key 'modle'; did you mean 'model'?",
                        "job.yaml:4: kafka.bootstrap-servers must be host:port, or a list of such, not 'localhost'",
                        "job.yaml:6: kafka.max-age must be a time above 0 with its unit, such as 10s or 2min, not '10'",
                        "job.yaml:7: unknown key 'kafka.propertys.acks'; did you mean 'kafka.properties.acks'?",
                        "job.yaml:8: unknown key 'output'; did you mean 'kafka.output' or 'classify.output'?",
                        "job.yaml:9: kafka.input is set twice; the other is at job.yaml:5",
                        "job.yaml:10: engine takes keys, not a value, such as engine.threads",
                        "job.yaml: model is required: a path or a URL",
                        "job.yaml: kafka.output is required: a topic name of letters, digits, '.', '_' and '-'",
                        "--set: engine.threads must be a whole number from 1, not '0'",
                        "--set takes key=value, such as engine.threads=2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileFromNotepadReadsTheSame(String encoding) throws IOException {
        String saved = "\uFEFF" + (MINIMAL + "\nname: Tür \n").replace("\n", "\r\n");
        Path file = Files.writeString(folder.resolve("job.yaml"), saved, Charset.forName(encoding));

        assertThat(Job.read(file, List.of()).name()).isEqualTo("Tür");
    }

    @Test
    void aFileInAnotherEncodingIsNamedAsSuch() throws IOException {
        Path file = Files.writeString(folder.resolve("job.yaml"), MINIMAL + "name: Tür\n", StandardCharsets.ISO_8859_1);

        assertThatThrownBy(() -> Job.read(file, List.of())).hasMessageEndingWith("save it as UTF-8");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            ignoreLeadingAndTrailingWhitespace = false,
            value = {
                "\tcheck: false|job.yaml:7: YAML takes no tabs; use spaces",
                "name: \"C:\\Users\"|job.yaml:7: a backslash between double quotes",
                "flink: &loop {a: *loop}|job.yaml:7: an alias repeats",
                "name:\u00a0door|job.yaml:8: the file has no-break spaces",
                "```|job.yaml:7: YAML takes no backtick here",
                "  dead-letters: frames|job.yaml:7: kafka.dead-letters is also an input",
                "  properties: {group.id: mine}|job.yaml:7: kafka.properties.group.id is set by kafka.group-id",
                "  producer: {acks: some}|job.yaml:7: kafka.producer.acks is refused",
                "engine.timeout: 999999999999d|job.yaml:7: engine.timeout must be a time"
            })
    void aMistakeIsOneLineThatNamesItsCause(String line, String start) {
        assertThat(problems(MINIMAL + line + "\n")).singleElement().asString().startsWith(start);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "  properties: {ssl.key.password: \"hunter2}",
                "  properties: {ssl.key.password: *hunter2}",
                "  properties: {sasl.jaas.config: Module required password=\"a,hunter2\";}",
                "  properties: {sasl.jaas.config: Module required password=a hunter2;}",
                "  properties: ssl.key.password=hunter2",
                "  propertys: {ssl.key.password: hunter2}"
            })
    void noMessageShowsASecret(String line) {
        assertThat(problems(MINIMAL + line + "\n")).isNotEmpty().noneMatch(problem -> problem.contains("hunter2"));
    }

    @Test
    void aLiteralSecretAndAMistypedPropertyAreWarnedOf() throws IOException {
        Job job = read(MINIMAL + "  properties: {ssl.key.password: hunter2, sasl.mechanisms: PLAIN}\n");

        assertThat(job.kafka().clients().warnings())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .contains("goes into the job graph")
                                .doesNotContain("hunter2"),
                        line -> assertThat(line).endsWith("did you mean sasl.mechanism?"));
    }

    @Test
    void theFilesFlinkOptionsWinOverTheClustersAndThoseOverOurs() throws IOException {
        Job job = read(MINIMAL + "flink: {parallelism: {default: 3}}\n");
        Map<String, String> cluster = Map.of(
                "parallelism.default", "1", "execution.checkpointing.interval", "9s", "restart-strategy.type", "none");

        StreamExecutionEnvironment env = new StreamExecutionEnvironment(Configuration.fromMap(cluster));

        job.with("model=builtin:shapes", "kafka.check=false").define(env, warning -> {});

        assertThat(env.getConfiguration().toMap())
                .containsEntry("pipeline.name", job.name())
                .containsEntry("parallelism.default", "3")
                .containsEntry("execution.checkpointing.interval", "9 s")
                .containsEntry("restart-strategy.type", "none")
                .containsEntry("pipeline.object-reuse", "true");
        assertThat(FlinkOptions.of(job.task().settings()).toMap())
                .containsEntry("restart-strategy.type", "exponential-delay")
                .doesNotContainKey("restart-strategy.exponential-delay.attempts-before-reset-backoff");
    }

    @ParameterizedTest
    @CsvSource({"task=audio, true", "task=detect track.enabled=true, false"})
    void onlyAnAudioJobsCheckpointsOvertakeRecords(String pairs, boolean unaligned) throws IOException {
        Configuration options =
                FlinkOptions.of(read(MINIMAL, pairs.split(" ")).task().settings());

        assertThat(options.get(CheckpointingOptions.ENABLE_UNALIGNED)).isEqualTo(unaligned);
    }

    @ParameterizedTest
    @CsvSource({
        "execution.checkpointing.interval=0, a Flink option is refused",
        "execution.checkpointing.mode=AT_LEAST_ONCE, exactly-once needs checkpoints",
        "execution.checkpointing.interval=1h, Kafka would abort each transaction",
        "execution.checkpointing.interval=soon, a Flink option is refused",
        "parallelism.default=many, a Flink option is refused"
    })
    void flinkOptionsThatCannotWorkAreRefusedBeforeSubmission(String option, String start) throws IOException {
        Job job = read(MINIMAL, "flink." + option, "kafka.check=false");

        assertThatThrownBy(() -> job.define(new StreamExecutionEnvironment(), warning -> {}))
                .isInstanceOf(JobException.class)
                .hasMessageStartingWith(start);
    }

    @Test
    void aTaskNeedsNoFileAndNoKafka() {
        TaskSetup setup = TaskSetup.of("--set", List.of("task=tensor", "model=a.onnx", "engine.threads=2"));

        assertThat(setup.model().options().threads()).isEqualTo(2);
        assertThat(setup.type().task(setup.settings())).isInstanceOf(TensorTask.class);
    }

    @Test
    void everyShippedJobFileIsValid() throws IOException {
        for (TaskType kind : TaskTypes.ALL) {
            assertThat(Job.read(Path.of("../config", kind.name() + ".yaml"), List.of())
                            .task()
                            .type())
                    .isEqualTo(kind);
        }
    }

    private Job read(String typed, String... pairs) throws IOException {
        return Job.read(Files.writeString(folder.resolve("job.yaml"), typed), List.of(pairs));
    }

    private List<String> problems(String typed, String... pairs) {
        JobException thrown = assertThrows(JobException.class, () -> read(typed, pairs));
        return thrown.getMessage().replace(folder + File.separator, "").lines().toList();
    }
}
