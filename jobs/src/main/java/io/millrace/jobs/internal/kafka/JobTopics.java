package io.millrace.jobs.internal.kafka;

import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.track.TrackKeys;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The topics of one job.
 *
 * @param events null unless the job tracks
 */
public record JobTopics(List<String> inputs, String output, String deadLetters, @Nullable String events)
        implements Serializable {
    private static final String READS_ITSELF =
            "is also an input, so the job would read its own records for ever; name another topic";

    /** Throws a {@link JobException} if the job would read what it writes. */
    public static JobTopics of(Settings settings) {
        List<String> inputs = settings.get(KafkaKeys.INPUT).stream().distinct().toList();
        String output = settings.get(KafkaKeys.OUTPUT);
        String deadLetters = settings.find(KafkaKeys.DEAD_LETTERS).orElse(inputs.get(0) + ".dead");
        if (inputs.contains(output) || inputs.contains(deadLetters)) {
            throw settings.refusal(inputs.contains(output) ? KafkaKeys.OUTPUT : KafkaKeys.DEAD_LETTERS, READS_ITSELF);
        }
        String events = settings.find(KafkaKeys.EVENTS).orElse(output + ".events");
        if (TrackKeys.ifEnabled(settings).isEmpty()) {
            TrackKeys.refuseWithoutTracking(settings, KafkaKeys.EVENTS);
            return new JobTopics(inputs, output, deadLetters, null);
        }
        if (inputs.contains(events)) {
            throw settings.refusal(KafkaKeys.EVENTS, READS_ITSELF);
        }
        return new JobTopics(inputs, output, deadLetters, events);
    }

    /** The topics that the job writes to. */
    public List<String> written() {
        return events == null ? List.of(output, deadLetters) : List.of(output, deadLetters, events);
    }

    List<String> all() {
        return Stream.concat(inputs.stream(), written().stream()).distinct().toList();
    }
}
