package io.millrace.operators;

import io.millrace.engine.RecordException;
import java.io.Serializable;

/** Gets the time at which a user's record was captured. */
@FunctionalInterface
public interface TimestampOf<T> extends Serializable {
    /**
     * The milliseconds since 1970.
     *
     * @throws RecordException to make the record a failure
     */
    long from(T record);
}
