package io.millrace.jobs.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.avro.Schema;

/** Schemas by the id that starts each record, in Schema Registry's framing. Each is fetched once. */
public final class SchemaRegistry implements WriterSchemas {
    private static final long serialVersionUID = 1L;
    private static final int HEADER_BYTES = 5;
    private static final int MAX_CACHED = 1000;

    private final RegistryClient client;
    private final Map<Integer, Schema> cache = new LinkedHashMap<>(16, 0.75f, true);

    SchemaRegistry(RegistryClient client) {
        this.client = client;
    }

    /** Throws an {@link IllegalArgumentException}, whose message follows the key's name, for a URL that cannot be used. */
    public static SchemaRegistry at(String url) {
        return new SchemaRegistry(new RegistryClient(url, System::getenv));
    }

    @Override
    public Schema of(byte[] value) throws InterruptedException {
        if (value.length < HEADER_BYTES || value[0] != 0) {
            throw new RecordException(
                    FailureKind.UNSUPPORTED_FORMAT,
                    "the record does not start with Schema Registry's zero byte and schema id");
        }
        int id = ByteBuffer.wrap(value).getInt(1);
        Schema schema = cache.get(id);
        if (schema == null) {
            schema = parse(id, "/schemas/ids/" + id, SchemaFile.parser(), new HashSet<>());
            cache.put(id, schema);
            if (cache.size() > MAX_CACHED) {
                cache.remove(cache.keySet().iterator().next());
            }
        }
        return schema;
    }

    @Override
    public int headerBytes() {
        return HEADER_BYTES;
    }

    /** Parses a schema after those that it refers to, whose names the parser then knows. */
    private Schema parse(int id, String path, Schema.Parser parser, Set<String> seen) throws InterruptedException {
        JsonNode entry = (id < 0 ? Optional.<JsonNode>empty() : client.get(path))
                .orElseThrow(() -> new RecordException(
                        FailureKind.CORRUPT, "the schema id " + id + " is unknown: the registry has no " + path));
        String type = entry.path("schemaType").asText("AVRO");
        if (!type.equals("AVRO")) {
            throw new RecordException(
                    FailureKind.UNSUPPORTED_FORMAT, "the schema id " + id + " is " + type + ", not Avro");
        }
        for (JsonNode reference : entry.path("references")) {
            String subject =
                    URLEncoder.encode(reference.path("subject").asText(), UTF_8).replace("+", "%20");
            String referred = "/subjects/" + subject + "/versions/"
                    + reference.path("version").asInt() + "?deleted=true";
            if (seen.add(referred)) {
                parse(id, referred, parser, seen);
            }
        }
        try {
            return parser.parse(entry.path("schema").asText());
        } catch (RuntimeException e) {
            throw new RecordException(
                    FailureKind.UNSUPPORTED_FORMAT, "the schema id " + id + " is not valid Avro: " + e.getMessage(), e);
        }
    }
}
