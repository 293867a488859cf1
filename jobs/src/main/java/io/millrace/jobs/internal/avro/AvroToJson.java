package io.millrace.jobs.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Streams one Avro record into plain JSON: a union is its value, a decimal is a number, and bytes are base64. Avro's own
 * datum readers take as much memory as a record declares, so this walks the schema itself and checks each length first.
 */
public final class AvroToJson {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .streamWriteConstraints(StreamWriteConstraints.builder()
                    .maxNestingDepth(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final int MAX_DECIMAL_BYTES = 128;

    /** Deeper recursion could overflow the stack, whatever the job's limit is. */
    private static final int MAX_NESTING = 500;

    private final BinaryDecoder in;
    private final ByteArrayOutputStream json = new ByteArrayOutputStream(256);
    private final JsonGenerator out;
    private final long maxBytes;
    private final int maxNesting;
    private byte @Nullable [] picture;

    private AvroToJson(byte[] value, int offset, Limits limits) throws IOException {
        in = DecoderFactory.get().binaryDecoder(value, offset, value.length - offset, null);
        out = JSON.createGenerator(json);
        maxBytes = Math.min(limits.maxRecordBytes(), Runtime.getRuntime().maxMemory() / 32);
        maxNesting = Math.min(limits.maxNesting(), MAX_NESTING);
    }

    /**
     * Decodes the data from an offset on, or throws a {@link RecordException}.
     *
     * @param pictureField a JSON pointer to the bytes that are to be taken out, or null
     */
    public static AvroToJson decode(
            Schema schema, byte[] value, int offset, @Nullable String pictureField, Limits limits) {
        try {
            AvroToJson record = new AvroToJson(value, offset, limits);
            record.copyAll(
                    schema,
                    pictureField == null ? null : JsonPointer.compile(pictureField),
                    offset == 0 ? hint(value) : "");
            if (pictureField != null && (record.picture == null || record.picture.length == 0)) {
                throw new RecordException(FailureKind.EMPTY, "the record has no picture at " + pictureField);
            }
            return record;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public byte[] json() {
        return json.toByteArray();
    }

    public byte @Nullable [] picture() {
        return picture;
    }

    private static String hint(byte[] value) {
        if (value[0] == 0) {
            return "; if it is in Schema Registry's framing, set kafka.format to avro-confluent";
        }
        return value.length > 3 && value[0] == 'O' && value[1] == 'b' && value[2] == 'j'
                ? "; it is an Avro container file, not one record"
                : "";
    }

    private void copyAll(Schema schema, @Nullable JsonPointer toPicture, String hint) throws IOException {
        try (out) {
            copy(schema, toPicture);
            if (!in.isEnd()) {
                throw new IOException("bytes are left over");
            }
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException | NumberFormatException e) {
            throw new RecordException(
                    FailureKind.CORRUPT,
                    "the record is cut off, or is not Avro of the schema " + schema.getFullName() + place() + hint,
                    e);
        }
    }

    /** The pointer is what is left of the way to the picture, or null off that way. */
    private void copy(Schema schema, @Nullable JsonPointer toPicture) throws IOException {
        if (json.size() + (long) out.getOutputBuffered() > maxBytes) {
            throw tooLarge("is past the limit of " + maxBytes + " bytes as JSON");
        }
        switch (schema.getType()) {
            case RECORD -> {
                checkNesting();
                out.writeStartObject();
                for (Schema.Field field : schema.getFields()) {
                    copyMember(field.name(), field.schema(), toPicture);
                }
                out.writeEndObject();
            }
            case MAP -> {
                checkNesting();
                out.writeStartObject();
                for (long left = blockCount(); left > 0; left = left > 1 ? left - 1 : blockCount()) {
                    copyMember(new String(bytes(in.readLong()), UTF_8), schema.getValueType(), toPicture);
                }
                out.writeEndObject();
            }
            case ARRAY -> copyArray(schema.getElementType(), toPicture);
            case UNION -> copy(schema.getTypes().get(in.readIndex()), toPicture);
            case ENUM -> out.writeString(schema.getEnumSymbols().get(in.readEnum()));
            case STRING -> out.writeString(new String(bytes(in.readLong()), UTF_8));
            case BYTES -> copyBytes(schema, bytes(in.readLong()));
            case FIXED -> copyBytes(schema, bytes(schema.getFixedSize()));
            case INT -> out.writeNumber(in.readInt());
            case LONG -> out.writeNumber(in.readLong());
            case FLOAT -> out.writeNumber(in.readFloat());
            case DOUBLE -> out.writeNumber(in.readDouble());
            case BOOLEAN -> out.writeBoolean(in.readBoolean());
            case NULL -> out.writeNull();
        }
    }

    private void copyMember(String name, Schema schema, @Nullable JsonPointer toPicture) throws IOException {
        JsonPointer rest = toPicture == null ? null : toPicture.matchProperty(name);
        if (rest != null && rest.matches()) {
            takePicture(schema);
        } else {
            out.writeFieldName(name);
            copy(schema, rest);
        }
    }

    private void copyArray(Schema items, @Nullable JsonPointer toPicture) throws IOException {
        checkNesting();
        out.writeStartArray();
        int index = 0;
        for (long left = blockCount(); left > 0; left = left > 1 ? left - 1 : blockCount()) {
            JsonPointer rest = toPicture == null ? null : toPicture.matchElement(index++);
            if (rest != null && rest.matches()) {
                takePicture(items);
                // The items after it keep their numbers.
                out.writeNull();
            } else {
                copy(items, rest);
            }
        }
        out.writeEndArray();
    }

    private void copyBytes(Schema schema, byte[] bytes) throws IOException {
        if (!(schema.getLogicalType() instanceof LogicalTypes.Decimal decimal)) {
            out.writeBinary(bytes);
        } else if (bytes.length <= MAX_DECIMAL_BYTES) {
            out.writeNumber(new BigDecimal(new BigInteger(bytes), decimal.getScale()));
        } else {
            throw tooLarge("has a decimal of " + bytes.length + " bytes");
        }
    }

    private void takePicture(Schema declared) throws IOException {
        Schema schema = declared.isUnion() ? declared.getTypes().get(in.readIndex()) : declared;
        if (schema.getType() == Schema.Type.BYTES) {
            picture = bytes(in.readLong());
        } else if (schema.getType() != Schema.Type.NULL) {
            throw new RecordException(
                    FailureKind.CORRUPT,
                    "the field at kafka.image-field is " + schema.getType().getName() + ", not bytes");
        }
    }

    /** The items in the next block of an array or map. A negative count is followed by the block's size. */
    private long blockCount() throws IOException {
        long count = in.readLong();
        if (count < 0) {
            in.readLong();
        }
        if (count > maxBytes || count < -maxBytes) {
            throw tooLarge("declares " + Long.toUnsignedString(count < 0 ? -count : count) + " items");
        }
        return Math.abs(count);
    }

    private byte[] bytes(long length) throws IOException {
        if (length < 0 || length > in.inputStream().available()) {
            throw new EOFException();
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }

    private void checkNesting() {
        if (out.getOutputContext().getNestingDepth() >= maxNesting) {
            throw tooLarge("nests more than " + maxNesting + " levels deep");
        }
    }

    private RecordException tooLarge(String words) {
        return new RecordException(FailureKind.TOO_LARGE, "the record " + words + place());
    }

    private String place() {
        String pointer = out.getOutputContext().pathAsPointer().toString();
        return pointer.isEmpty() ? "" : " at " + pointer;
    }
}
