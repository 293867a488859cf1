package io.millrace.jobs.internal.format;

import io.millrace.jobs.internal.kafka.KafkaRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where a picture came from, whatever the record format.
 *
 * @param frameTimestamp the frame's time in milliseconds since 1970, if the record is a clip
 * @param fields the JSON of the record's other fields, if the picture is one field of several
 * @param runShare the share of the frame's pixels that were run, if unchanged video is skipped
 */
public record PictureRecord(
        KafkaRecord source, @Nullable Long frameTimestamp, @Nullable String fields, @Nullable Double runShare) {
    public PictureRecord(KafkaRecord source, @Nullable Long frameTimestamp, @Nullable String fields) {
        this(source, frameTimestamp, fields, null);
    }

    /** A copy without the record's value. */
    public PictureRecord withoutValue() {
        return new PictureRecord(source.withoutValue(), frameTimestamp, fields, runShare);
    }
}
