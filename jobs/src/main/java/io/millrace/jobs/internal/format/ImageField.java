package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.tasks.internal.ModelKeys;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Base64;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A picture inside a JSON record, as base64 or a {@code data:} URI. The record is streamed, since a tree of it could
 * take thirty times its size.
 */
public final class ImageField implements Serializable {
    static final Setting<String> SETTING = Setting.optional(
            "kafka.image-field",
            ValueType.matching("a JSON pointer, such as /image", "/.*"),
            "the value is the picture",
            "Where the picture is: base64 or a `data:` URI in JSON, or `bytes` in Avro. The other fields come back under `record`.");

    private static final long serialVersionUID = 1L;
    private static final Pattern DATA_URI = Pattern.compile("(?i)data:[^,]{0,200};base64,");
    private static final Pattern NOT_BASE64 = Pattern.compile("[\\s_-]");

    private final JsonPointer pointer;
    private final Limits limits;
    private final JsonFactory json;

    public ImageField(String pointer, Limits limits) {
        this.pointer = JsonPointer.compile(pointer);
        this.limits = limits;
        this.json = JsonFactory.builder()
                .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(limits.maxNesting())
                        .maxStringLength(Integer.MAX_VALUE)
                        .build())
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(limits.maxNesting())
                        .build())
                .build();
    }

    public static Optional<ImageField> of(Settings settings) {
        return settings.find(SETTING).map(pointer -> new ImageField(pointer, ModelKeys.limits(settings)));
    }

    /** For a sender: makes a picture into the value that a job with these settings takes. */
    public static UnaryOperator<byte[]> wrapper(Settings settings) {
        if (settings.isSet(SETTING) && !RecordFormats.isJson(settings)) {
            throw settings.refusal(
                    RecordFormats.FORMAT,
                    "is Avro, which this command does not write; send the pictures with an Avro serializer");
        }
        return picture -> settings.find(SETTING)
                .map(JsonPointer::compile)
                .map(pointer -> {
                    ObjectNode record = ResultJson.object();
                    record.withObject(pointer.head()).put(pointer.last().getMatchingProperty(), picture);
                    return record.toString().getBytes(UTF_8);
                })
                .orElse(picture);
    }

    /** The picture's bytes, or a {@link RecordException}. */
    byte[] picture(byte @Nullable [] record) {
        String text = split(record, OutputStream.nullOutputStream());
        if (text.isEmpty()) {
            throw new RecordException(FailureKind.EMPTY, "the record has no picture at " + pointer);
        }
        Matcher uri = DATA_URI.matcher(text);
        String base64 = uri.lookingAt() ? text.substring(uri.end()) : text;
        try {
            // Line breaks and the URL-safe alphabet are common enough.
            return Base64.getDecoder().decode(NOT_BASE64.matcher(base64).replaceAll(other -> switch (other.group()) {
                case "-" -> "+";
                case "_" -> "/";
                default -> "";
            }));
        } catch (IllegalArgumentException e) {
            throw new RecordException(
                    FailureKind.CORRUPT, "the text at " + pointer + " is neither base64 nor a data: URI with base64");
        }
    }

    /** The JSON of a record that has a picture, less that picture. Numbers keep their spelling. */
    String rest(byte @Nullable [] record) {
        ByteArrayOutputStream rest = new ByteArrayOutputStream();
        split(record, rest);
        return rest.toString(UTF_8);
    }

    /** Returns the text at the pointer, empty if there is none, and copies all else. */
    private String split(byte @Nullable [] record, OutputStream rest) {
        // Decoding makes several copies of the text, before the operator's own limit sees the picture.
        Limits here = limits.withMaxRecordBytes(
                Math.min(limits.maxRecordBytes(), Runtime.getRuntime().maxMemory() / 64));
        try (JsonParser in = json.createParser(here.check(record));
                JsonGenerator out = json.createGenerator(rest)) {
            String text = "";
            do {
                JsonToken token = in.nextToken();
                if (token == null) {
                    throw new IOException("no JSON");
                } else if (token.isScalarValue() && isAt(in.getParsingContext(), pointer)) {
                    text = textOf(in, out);
                } else if (token != JsonToken.FIELD_NAME) {
                    copy(in, out);
                }
            } while (!in.getParsingContext().inRoot());
            if (in.nextToken() != null) {
                throw new IOException("more than one JSON value");
            }
            return text;
        } catch (StreamConstraintsException e) {
            throw new RecordException(FailureKind.TOO_LARGE, "the record's JSON is too deep, or has too long a token");
        } catch (IOException e) {
            // The parser's own message would quote the record.
            throw new RecordException(FailureKind.CORRUPT, "the record is not JSON, which kafka.image-field expects");
        }
    }

    private String textOf(JsonParser in, JsonGenerator out) throws IOException {
        if (in.currentToken() != JsonToken.VALUE_STRING && in.currentToken() != JsonToken.VALUE_NULL) {
            throw new RecordException(FailureKind.CORRUPT, "the value at " + pointer + " is not text");
        }
        if (in.getParsingContext().inArray()) {
            // The items after it keep their numbers.
            out.writeNull();
        }
        return in.getValueAsString("");
    }

    /** A field's name is written with its value, since only that shows whether it is the picture. */
    private static void copy(JsonParser in, JsonGenerator out) throws IOException {
        JsonToken token = in.currentToken();
        if (!token.isStructEnd() && out.getOutputContext().inObject()) {
            out.writeFieldName(in.currentName());
        }
        if (token.isNumeric()) {
            out.writeNumber(in.getText());
        } else {
            out.copyCurrentEvent(in);
        }
    }

    private static boolean isAt(JsonStreamContext place, JsonPointer path) {
        if (place.inRoot() || path.matches()) {
            return place.inRoot() && path.matches();
        }
        JsonPointer last = path.last();
        return (place.inArray()
                        ? last.matchesElement(place.getCurrentIndex())
                        : last.matchesProperty(place.getCurrentName()))
                && isAt(place.getParent(), path.head());
    }
}
