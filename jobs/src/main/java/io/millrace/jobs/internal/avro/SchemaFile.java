package io.millrace.jobs.internal.avro;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** One schema for all records. The client reads its file, so no TaskManager needs that. */
public final class SchemaFile implements WriterSchemas {
    private static final long serialVersionUID = 1L;

    private final String json;
    private transient @Nullable Schema schema;

    private SchemaFile(String json) {
        this.json = json;
    }

    /** Throws an {@link IllegalArgumentException}, whose message follows the key's name, unless it holds a schema. */
    public static SchemaFile read(String file) {
        try {
            // Jackson knows the byte-order marks and encodings that editors save with.
            SchemaFile read = new SchemaFile(new ObjectMapper()
                    .enable(JsonParser.Feature.ALLOW_COMMENTS)
                    .readTree(Files.readAllBytes(Path.of(file)))
                    .toString());
            parser().parse(read.json);
            return read;
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("names " + file + ", but there is no such file", e);
        } catch (IOException | RuntimeException e) {
            throw new IllegalArgumentException(
                    "names " + file + ", which is not an Avro schema: "
                            + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
                    e);
        }
    }

    /** A parser that takes what other languages' libraries write. Names and defaults do not affect decoding. */
    static Schema.Parser parser() {
        return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    }

    @Override
    public Schema of(byte[] value) {
        if (schema == null) {
            schema = parser().parse(json);
        }
        return schema;
    }

    @Override
    public int headerBytes() {
        return 0;
    }
}
