package io.millrace.jobs.internal.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Pictures in, and JSON out.
 *
 * @param field where in a JSON value the picture is; null if the value is the picture
 */
record PictureFormat<R>(PictureKind<R> kind, @Nullable ImageField field) implements RecordKind.Format<R> {
    @Override
    public byte @Nullable [] input(KafkaRecord record) {
        return field == null ? record.value() : field.picture(record.value());
    }

    @Override
    public OutputRecord result(KafkaRecord record, String model, R answer) {
        ObjectNode source = ResultJson.object()
                .put("topic", record.topic())
                .put("partition", record.partition())
                .put("offset", record.offset());
        record.keyText().ifPresent(key -> source.put("key", key));
        ObjectNode result = kind.result(source.put("timestamp", record.timestamp()), model, answer);
        if (field != null) {
            result.putRawValue("record", new RawValue(field.rest(record.value())));
        }
        return OutputRecord.result(
                record, model, "application/json", result.toString().getBytes(UTF_8), List.of());
    }
}
