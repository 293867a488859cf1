package io.millrace.jobs.testing;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.broker.AdminSession;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.local.KafkaAndFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/** A job between three new topics of the shared broker. */
public record TestJob(KafkaAndFlink local, String input, String output, String deadLetters, List<String> pairs) {
    public static TestJob of(KafkaAndFlink local, String task, Object model) {
        return new TestJob(
                local,
                local.newTopic("in"),
                local.newTopic("out"),
                local.newTopic("dead"),
                List.of("task=" + task, "model=" + model));
    }

    public TestJob withTopics(String input, String output, String deadLetters) {
        return new TestJob(local, input, output, deadLetters, pairs);
    }

    /** With more {@code key=value} pairs, which win over the earlier ones. */
    public TestJob with(String... more) {
        return new TestJob(
                local,
                input,
                output,
                deadLetters,
                Stream.concat(pairs.stream(), Stream.of(more)).toList());
    }

    public Job job() {
        return Job.of(allPairs());
    }

    /** Defines the job on the MiniCluster, and adds its warnings to the list. */
    public StreamExecutionEnvironment define(List<String> warnings) {
        StreamExecutionEnvironment env = local.environment();
        job().define(env, warnings::add);
        return env;
    }

    public JobClient start() throws Exception {
        return define(new ArrayList<>()).executeAsync();
    }

    /** The offsets that the job's group has, one for each partition. */
    public List<Long> groupOffsets() {
        JobKafka kafka = job().kafka();
        try (AdminSession broker = new AdminSession(kafka.clients().consumer(), Duration.ofMinutes(1))) {
            return broker.offsetsOf(kafka.groupId()).values().stream()
                    .map(OffsetAndMetadata::offset)
                    .toList();
        }
    }

    /** Writes the job as a job file. */
    public Path write(Path file) throws IOException {
        Map<String, String> values = new LinkedHashMap<>();
        allPairs().stream().map(pair -> pair.split("=", 2)).forEach(pair -> values.put(pair[0], pair[1]));
        return Files.writeString(file, new ObjectMapper().writeValueAsString(values));
    }

    private List<String> allPairs() {
        Stream<String> kafka = Stream.of(
                "kafka.bootstrap-servers=" + local.bootstrapServers(),
                // A machine under load must not pass for a broker that is down.
                "kafka.properties.default.api.timeout.ms=180000",
                "kafka.input=" + input,
                "kafka.output=" + output,
                "kafka.dead-letters=" + deadLetters);
        return Stream.concat(kafka, pairs.stream()).toList();
    }
}
