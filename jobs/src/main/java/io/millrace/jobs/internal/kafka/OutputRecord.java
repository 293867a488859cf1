package io.millrace.jobs.internal.kafka;

import io.millrace.engine.Failure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a task gives the sink: a result for the output topic, or a failure that makes its source a dead letter.
 *
 * @param source the input, which gives a result its key and its user's headers
 * @param timestamp a result's own time: that of its source, or of its frame in a clip
 * @param headers ours, to go on a result beside the user's
 * @param event whether it goes to the events topic in place of the output
 */
public record OutputRecord(
        KafkaRecord source,
        long timestamp,
        byte @Nullable [] value,
        List<Header> headers,
        @Nullable Failure failure,
        boolean event) {
    /** A result from the model of this id. */
    public static OutputRecord result(
            KafkaRecord source, String model, String contentType, byte[] value, List<Header> more) {
        List<Header> headers = new ArrayList<>(more);
        headers.add(Header.of(OutputRouter.CONTENT_TYPE, contentType));
        headers.add(Header.of("millrace.model", model));
        return new OutputRecord(source, source.timestamp(), value, headers, null, false);
    }

    public static OutputRecord deadLetter(KafkaRecord source, Failure failure) {
        return new OutputRecord(source, source.timestamp(), null, List.of(), failure, false);
    }

    /** A track's event, as JSON. No one input causes it, so its source has only a key and a time. */
    public static OutputRecord event(byte[] key, long timestampMs, byte[] json) {
        return new OutputRecord(
                new KafkaRecord("", -1, -1, timestampMs, key, null, List.of()),
                timestampMs,
                json,
                List.of(Header.of(OutputRouter.CONTENT_TYPE, "application/json")),
                null,
                true);
    }

    public OutputRecord withTimestamp(long frameTimestamp) {
        return new OutputRecord(source, frameTimestamp, value, headers, failure, event);
    }
}
