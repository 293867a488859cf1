package io.millrace.jobs.internal.kafka;

import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import java.util.stream.Stream;

/** The topics of one job. */
public record JobTopics(List<String> inputs, String output, String deadLetters) {
    /** Throws a {@link JobException} if the job would read what it writes. */
    public static JobTopics of(Settings settings) {
        List<String> inputs = settings.get(KafkaKeys.INPUT).stream().distinct().toList();
        String output = settings.get(KafkaKeys.OUTPUT);
        String deadLetters = settings.find(KafkaKeys.DEAD_LETTERS).orElse(inputs.get(0) + ".dead");
        if (inputs.contains(output) || inputs.contains(deadLetters)) {
            throw settings.refusal(
                    inputs.contains(output) ? KafkaKeys.OUTPUT : KafkaKeys.DEAD_LETTERS,
                    "is also an input, so the job would read its own records for ever; name another topic");
        }
        return new JobTopics(inputs, output, deadLetters);
    }

    /** The topics that the job writes to. */
    List<String> written() {
        return List.of(output, deadLetters);
    }

    List<String> all() {
        return Stream.concat(inputs.stream(), written().stream()).distinct().toList();
    }
}
