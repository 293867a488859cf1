package io.millrace.jobs.internal.format;

import io.millrace.jobs.internal.kafka.KafkaRecord;
import org.jspecify.annotations.Nullable;

/**
 * Where a picture came from, whatever the record format.
 *
 * @param frameTimestamp the frame's time in milliseconds since 1970, if the record is a clip
 * @param fields the JSON of the record's other fields, if the picture is one field of several
 */
public record PictureRecord(KafkaRecord source, @Nullable Long frameTimestamp, @Nullable String fields) {}
