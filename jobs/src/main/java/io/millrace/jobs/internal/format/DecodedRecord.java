package io.millrace.jobs.internal.format;

import io.millrace.engine.Failure;
import io.millrace.engine.RecordException;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import org.jspecify.annotations.Nullable;

/**
 * A record with its fields as JSON, whatever its format.
 *
 * @param picture the field that was taken out for a picture task
 * @param failure why it could not be decoded; the operator that counts failures raises it
 */
public record DecodedRecord(
        KafkaRecord source, byte @Nullable [] json, byte @Nullable [] picture, @Nullable Failure failure) {
    public byte @Nullable [] jsonOrThrow() {
        throwIfFailed();
        return json;
    }

    byte @Nullable [] pictureOrThrow() {
        throwIfFailed();
        return picture;
    }

    /** The larger of its two forms, by which a batch is bounded. */
    public byte @Nullable [] largest() {
        byte[] value = source.value();
        return json != null && value != null && json.length > value.length ? json : value;
    }

    private void throwIfFailed() {
        if (failure != null) {
            throw new RecordException(failure.kind(), failure.message());
        }
    }
}
