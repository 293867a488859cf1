package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.fields.Outputs;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.operators.Prediction;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.MapFunction;
import org.jspecify.annotations.Nullable;

/** Writes a model's outputs as JSON beside their record, and a failure as a dead letter. */
public record OutputsEncoder(long maxBytes) implements MapFunction<Prediction<DecodedRecord, Outputs>, OutputRecord> {
    private static final JsonFactory JSON = new ObjectMapper(JsonFactory.builder()
                    .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                    .build())
            .getFactory();

    @Override
    public OutputRecord map(Prediction<DecodedRecord, Outputs> prediction) {
        KafkaRecord source = prediction.record().source();
        if (prediction.failed()) {
            return OutputRecord.deadLetter(source, requireNonNull(prediction.failure()));
        }
        try {
            return encode(source, prediction.model(), prediction.record().json(), requireNonNull(prediction.answer()));
        } catch (RecordException e) {
            return OutputRecord.deadLetter(source, e.failure());
        }
    }

    /**
     * The result, or a {@link RecordException} if it is too large.
     *
     * @param record valid JSON, or null to leave it out
     */
    OutputRecord encode(KafkaRecord source, String model, byte @Nullable [] record, Outputs outputs) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(512);
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            out.writeStartObject();
            out.writeFieldName("source");
            out.writeTree(PictureEncoder.source(source));
            out.writeStringField("model", model);
            if (record != null) {
                out.writeFieldName("record");
                out.writeRawValue(oneLine(record));
            }
            out.writeFieldName("outputs");
            write(outputs.asMap(), out, bytes);
            out.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return OutputRecord.result(source, model, "application/json", bytes.toByteArray(), List.of());
    }

    /** Whether a value is one JSON object in UTF-8. */
    static boolean isObject(byte @Nullable [] value) {
        if (value == null) {
            return false;
        }
        try (JsonParser in = JSON.createParser(value)) {
            return in.nextToken() == JsonToken.START_OBJECT
                    && in.currentTokenLocation().getByteOffset() >= 0
                    && in.skipChildren().nextToken() == null;
        } catch (IOException notJson) {
            return false;
        }
    }

    /** Valid JSON has a byte-order mark only at its start, and line breaks only between its tokens. */
    private static String oneLine(byte[] json) {
        int from = json[0] == (byte) 0xEF ? 3 : 0;
        return new String(json, from, json.length - from, UTF_8)
                .replace('\n', ' ')
                .replace('\r', ' ');
    }

    private void write(Object value, JsonGenerator out, ByteArrayOutputStream written) throws IOException {
        if (written.size() > maxBytes) {
            throw new RecordException(
                    FailureKind.TOO_LARGE, "the result's JSON is past the limit of " + maxBytes + " bytes");
        }
        if (value instanceof Float number) {
            out.writeNumber(number);
        } else if (value instanceof Long number) {
            out.writeNumber(number);
        } else if (value instanceof String text) {
            out.writeString(text);
        } else if (value instanceof Map<?, ?> map) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                out.writeFieldName(entry.getKey().toString());
                write(entry.getValue(), out, written);
            }
            out.writeEndObject();
        } else if (value instanceof List<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(item, out, written);
            }
            out.writeEndArray();
        } else {
            out.writeObject(value);
        }
    }
}
