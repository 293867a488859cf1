package io.millrace.operators.internal;

import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.Predictor;
import io.millrace.operators.BytesOf;
import io.millrace.operators.FieldsOf;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Hands a user's records to a predictor, in the form that its task starts from. */
public interface RecordInput<T> extends Serializable {
    <R> List<Outcome<R>> predict(Predictor<R> predictor, List<T> records);

    /** Each record as its bytes. */
    record Bytes<T>(BytesOf<T> bytes) implements RecordInput<T> {
        @Override
        public <R> List<Outcome<R>> predict(Predictor<R> predictor, List<T> records) {
            List<Supplier<byte @Nullable []>> inputs = new ArrayList<>();
            records.forEach(record -> inputs.add(() -> bytes.from(record)));
            return predictor.predictSupplied(inputs);
        }
    }

    /** Each record as its fields. */
    record Fields<T>(FieldsOf<T> fields) implements RecordInput<T> {
        @Override
        public <R> List<Outcome<R>> predict(Predictor<R> predictor, List<T> records) {
            return predictor.predictFields(records, fields::from);
        }
    }
}
