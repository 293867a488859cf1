package io.millrace.jobs.internal;

import io.millrace.engine.ModelException;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.internal.kafka.JobTopics;
import io.millrace.jobs.internal.kafka.KafkaKeys;
import io.millrace.jobs.internal.pipeline.Pipeline;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.JobFile;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A job whose settings have been checked. What a user can get wrong is a {@link JobException}, here and in all that
 * this class hands out.
 *
 * <pre>{@code
 * Job job = Job.read(Path.of("detect.yaml"), List.of("engine.threads=2"));
 * job.define(env, System.err::println);
 * env.execute();
 * }</pre>
 */
public final class Job {
    private static final Setting<String> NAME = Setting.optional(
            "name",
            ValueType.TEXT,
            "`TASK-INPUT-OUTPUT`",
            "The job's name in Flink and in dead letters. The group id and the transactional prefix derive from it, and no two running jobs may share it.");

    private final TaskSetup task;
    private final String name;
    private final JobKafka kafka;
    private final Pipeline pipeline;

    private Job(Settings settings) {
        task = TaskSetup.of(settings, Pipeline::settings);
        JobTopics topics = JobTopics.of(settings);
        name = settings.find(NAME).orElse(defaultName(task, topics.inputs().get(0), topics));
        kafka = new JobKafka(name, settings);
        pipeline = Pipeline.of(task);
    }

    /** From a job file, and {@code key=value} pairs that win over it. */
    public static Job read(Path file, List<String> pairs) {
        return read(JobFile.of(file), pairs);
    }

    static Job read(JobFile file, List<String> pairs) {
        return new Job(Settings.from(known(), file, pairs));
    }

    /** From {@code key=value} pairs alone. */
    public static Job of(List<String> pairs) {
        return new Job(Settings.read(known(), null, pairs));
    }

    /** The task alone, for a use that has no broker. The pairs may hold any job key, and need none of Kafka's. */
    public static TaskSetup taskOf(List<String> pairs) {
        List<Setting<?>> known = known().stream()
                .<Setting<?>>map(setting -> KafkaKeys.ALL.contains(setting) ? setting.notRequired() : setting)
                .toList();
        return TaskSetup.of(Settings.read(known, null, pairs), Pipeline::settings);
    }

    /** A copy in which these {@code key=value} pairs win. */
    public Job with(String... pairs) {
        return new Job(task.settings().with(List.of(pairs)));
    }

    /**
     * A job without a {@code name} is named after its first input. If its inputs have been reordered, added to or
     * removed since it last ran, this is a copy under the name that it had then, so that it keeps its position.
     *
     * @param hasState whether the caller keeps state under a name
     */
    public Job underFormerName(Predicate<String> hasState) {
        if (task.settings().isSet(NAME)) {
            return this;
        }
        Function<String, String> nameFor = input -> defaultName(task, input, kafka.topics());
        return kafka.topics().inputs().stream()
                .map(nameFor)
                .filter(hasState)
                .findFirst()
                .or(() -> kafka.formerName(nameFor))
                .map(former -> with(NAME.key() + "=" + former))
                .orElse(this);
    }

    private static String defaultName(TaskSetup task, String firstInput, JobTopics topics) {
        return task.type().name() + "-" + firstInput + "-" + topics.output();
    }

    /** Every key of the job file. */
    static List<Setting<?>> known() {
        return Stream.of(
                        List.<Setting<?>>of(NAME),
                        KafkaKeys.ALL,
                        TaskSetup.known(Pipeline::settings),
                        List.<Setting<?>>of(FlinkOptions.SETTING))
                .flatMap(List::stream)
                .toList();
    }

    /** The keys and values under {@code flink}. */
    Map<String, String> ownFlinkOptions() {
        return task.settings().properties(FlinkOptions.SETTING);
    }

    public String name() {
        return name;
    }

    public TaskSetup task() {
        return task;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public JobKafka kafka() {
        return kafka;
    }

    /**
     * Checks the Flink options, the model, the broker and the topics, and adds the job to the environment.
     *
     * @param warnings told, a line at a time, of what will work but is unlikely to be meant
     */
    public void define(StreamExecutionEnvironment env, Consumer<String> warnings) {
        configure(env, warnings);
        try {
            kafka.write(pipeline.apply(kafka.read(env, pipeline.isKeyed()), warnings));
        } catch (ModelException e) {
            throw new JobException(String.valueOf(e.getMessage()), e);
        }
        kafka.check(env.getParallelism()).forEach(warnings);
    }

    private void configure(StreamExecutionEnvironment env, Consumer<String> warnings) {
        try {
            Map<String, String> cluster = env.getConfiguration().toMap();
            Configuration options = FlinkOptions.over(cluster, task.settings());
            if (!options.contains(PipelineOptions.NAME) && !cluster.containsKey(PipelineOptions.NAME.key())) {
                options.set(PipelineOptions.NAME, name);
            }
            env.configure(new ProgramOptions(cluster).permitted(options, task.settings(), warnings));
            if (kafka.clients().isExactlyOnce()) {
                FlinkOptions.checkExactlyOnce(
                        Configuration.fromMap(env.getConfiguration().toMap()), kafka.clients());
            }
        } catch (IllegalArgumentException | IllegalConfigurationException e) {
            throw new JobException("a Flink option is refused: " + e.getMessage(), e);
        }
    }
}
