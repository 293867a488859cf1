package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Prediction;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.functions.MapFunction;

/** Writes a picture's answer as JSON, and its failure as a dead letter. */
public record PictureEncoder<R>(PictureTaskType<R> type)
        implements MapFunction<Prediction<PictureRecord, R>, OutputRecord> {
    @Override
    public OutputRecord map(Prediction<PictureRecord, R> prediction) {
        KafkaRecord source = prediction.record().source();
        return prediction.failed()
                ? OutputRecord.deadLetter(source, requireNonNull(prediction.failure()))
                : output(
                        source,
                        prediction.model(),
                        json(
                                prediction.record(),
                                from -> type.result(from, prediction.model(), requireNonNull(prediction.answer()))));
    }

    /** A picture's whole result. The function is given its {@code source}, and adds the model and the answer. */
    public static ObjectNode json(PictureRecord picture, UnaryOperator<ObjectNode> answered) {
        ObjectNode result = answered.apply(source(picture.source()));
        if (picture.frameTimestamp() != null) {
            ResultJson.putFrame(result, picture.frameTimestamp(), picture.runShare());
        }
        if (picture.fields() != null) {
            result.putRawValue("record", new RawValue(picture.fields()));
        }
        return result;
    }

    /** A result as a record for the output topic, stamped with its frame's time if it has one. */
    public static OutputRecord output(KafkaRecord source, String model, ObjectNode result) {
        return OutputRecord.result(
                        source, model, "application/json", result.toString().getBytes(UTF_8), List.of())
                .withTimestamp(result.at("/frame/timestamp").asLong(source.timestamp()));
    }

    static ObjectNode source(KafkaRecord record) {
        ObjectNode source = ResultJson.object()
                .put("topic", record.topic())
                .put("partition", record.partition())
                .put("offset", record.offset());
        record.keyText().ifPresent(key -> source.put("key", key));
        return source.put("timestamp", record.timestamp());
    }
}
