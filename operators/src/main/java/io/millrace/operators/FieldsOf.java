package io.millrace.operators;

import java.io.Serializable;
import java.util.Map;

/** Gets the fields that the model is to see from a user's record. */
@FunctionalInterface
public interface FieldsOf<T> extends Serializable {
    /**
     * The fields by name: numbers, booleans, text, and lists, arrays and maps of those.
     *
     * @throws RecordException to make the record a failure
     */
    Map<String, ?> from(T record);
}
