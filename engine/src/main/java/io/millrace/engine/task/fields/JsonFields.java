package io.millrace.engine.task.fields;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the wanted fields in a JSON object. It streams the record, so other fields take no memory. */
final class JsonFields {
    private final JsonFactory factory;
    private final int maxNesting;

    JsonFields(Limits limits) {
        maxNesting = limits.maxNesting();
        factory = JsonFactory.builder()
                .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(maxNesting)
                        .maxStringLength(Integer.MAX_VALUE)
                        .build())
                .build();
    }

    void read(byte[] record, FieldTree wanted, List<FieldValues> values) {
        // The parser would take these for UTF-16 or UTF-32.
        for (int i = 0; i < Math.min(record.length, 4); i++) {
            if (record[i] == 0 || record[i] == (byte) 0xFF) {
                throw new RecordException(
                        FailureKind.UNSUPPORTED_FORMAT,
                        "the record is not JSON in UTF-8; it may be UTF-16, or binary such as Avro");
            }
        }
        try (JsonParser in = factory.createParser(record)) {
            if (in.nextToken() != JsonToken.START_OBJECT) {
                throw new RecordException(FailureKind.CORRUPT, "the record is not a JSON object");
            }
            walk(in, wanted, List.of(), values);
            if (in.nextToken() != null) {
                throw new RecordException(FailureKind.CORRUPT, "the record holds more than one JSON value");
            }
        } catch (StreamConstraintsException e) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "the record's JSON nests more than " + maxNesting
                            + " levels deep, or has too long a name or number");
        } catch (IOException | NumberFormatException e) {
            // The parser's own message would quote the record.
            JsonLocation place = e instanceof JsonProcessingException broken ? broken.getLocation() : null;
            throw new RecordException(
                    FailureKind.CORRUPT,
                    "the record is not valid JSON" + (place == null ? "" : " at byte " + place.getByteOffset())
                            + (String.valueOf(e.getMessage()).startsWith("Non-standard token")
                                    ? "; write NaN and Infinity in quotes"
                                    : ""));
        }
    }

    private static void walk(JsonParser in, FieldTree tree, List<FieldValues> around, List<FieldValues> all)
            throws IOException {
        List<FieldValues> takers = tree.takers(around, all);
        if (takers.isEmpty() && tree.names().isEmpty()) {
            in.skipChildren();
        } else if (in.isExpectedStartObjectToken()) {
            if (!takers.isEmpty()) {
                throw takers.get(0).mismatch("an object");
            }
            for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
                in.nextToken();
                walk(in, tree.child(name), takers, all);
            }
        } else if (in.isExpectedStartArrayToken()) {
            takers.forEach(FieldValues::startArray);
            for (int i = 0; in.nextToken() != JsonToken.END_ARRAY; i++) {
                walk(in, tree.child(i), takers, all);
            }
            takers.forEach(FieldValues::endArray);
        } else {
            for (FieldValues taker : takers) {
                taker.add(scalar(in, taker.needsExactNumbers()));
            }
        }
    }

    private static @Nullable Object scalar(JsonParser in, boolean exact) throws IOException {
        return switch (in.currentToken()) {
            case VALUE_NUMBER_INT -> in.getNumberValue();
            case VALUE_NUMBER_FLOAT ->
                exact || Double.isInfinite(in.getDoubleValue())
                        ? new BigDecimal(in.getText())
                        : (Object) in.getDoubleValue();
            case VALUE_TRUE, VALUE_FALSE -> in.getBooleanValue();
            case VALUE_NULL -> null;
            default -> in.getText();
        };
    }
}
