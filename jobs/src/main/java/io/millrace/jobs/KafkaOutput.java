package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.engine.Failure;
import io.millrace.jobs.internal.format.AnswerEncoder;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Prediction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One record for a {@link KafkaJob} to write: a result, or a dead letter. Make it with the methods here.
 *
 * @param source gives a result its key, timestamp and the user's headers, and is a dead letter's content
 * @param headers to add to a result
 */
public record KafkaOutput(
        KafkaInput source, byte @Nullable [] value, List<KafkaHeader> headers, @Nullable Failure failure) {

    /**
     * What a job file's job writes for a prediction: the result, or a dead letter. The answer of one of Millrace's
     * picture tasks or a {@code FieldsTask} is its usual JSON, and tensors are {@code .npz}. Any other answer is JSON too, under {@code answer}.
     */
    public static KafkaOutput of(Prediction<KafkaInput, ?> prediction) {
        if (prediction.failed()) {
            return deadLetter(prediction.record(), requireNonNull(prediction.failure()));
        }
        OutputRecord result = AnswerEncoder.encode(
                prediction.record().toRecord(), prediction.model(), requireNonNull(prediction.answer()));
        List<KafkaHeader> headers = new ArrayList<>();
        result.headers().forEach(header -> headers.add(new KafkaHeader(header.name(), header.value())));
        return new KafkaOutput(prediction.record(), result.value(), headers, null);
    }

    /** A result of your own for one input. */
    public static KafkaOutput result(KafkaInput source, byte[] value) {
        return new KafkaOutput(source, value, new ArrayList<>(), null);
    }

    /** A result that no one input stands for, such as a window's. Its key and value are written as UTF-8. */
    public static KafkaOutput text(String key, String value, long timestampMs) {
        return result(
                new KafkaInput("", -1, -1, timestampMs, key.getBytes(UTF_8), null, new ArrayList<>()),
                value.getBytes(UTF_8));
    }

    /** The input, for the dead-letter topic, from which {@code millrace replay} can send it back. */
    public static KafkaOutput deadLetter(KafkaInput source, Failure failure) {
        return new KafkaOutput(source, null, new ArrayList<>(), failure);
    }

    OutputRecord toRecord() {
        return new OutputRecord(
                source.toRecord(), source.timestamp(), value, KafkaHeader.toHeaders(headers), failure, false);
    }
}
