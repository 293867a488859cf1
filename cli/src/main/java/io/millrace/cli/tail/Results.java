package io.millrace.cli.tail;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Limits;
import io.millrace.engine.task.fields.Output;
import io.millrace.engine.tensor.Npz;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.tasks.internal.ResultJson;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** The job's output records as lines of JSON. */
public final class Results {
    private static final ObjectMapper JSON = new ObjectMapper();

    private static final int MAX_VALUES_SHOWN = 100;

    private Results() {}

    /** A JSON result as it is, a dead letter as its source and error, and anything else as a description. */
    public static JsonNode of(ConsumerRecord<byte[], byte[]> record) throws IOException {
        Optional<String> errorKind = header(record, "millrace.error.kind");
        if (errorKind.isPresent()) {
            ObjectNode source = ResultJson.object();
            header(record, "millrace.source.topic").ifPresent(topic -> source.put("topic", topic));
            for (String field : List.of("partition", "offset", "timestamp")) {
                header(record, "millrace.source." + field)
                        .ifPresent(number -> source.put(field, Long.parseLong(number)));
            }
            key(record).ifPresent(key -> source.put("key", key));
            return error(
                    source,
                    errorKind.get(),
                    header(record, "millrace.error.message").orElse(""));
        }
        String type = header(record, "content-type").orElse("");
        if (type.startsWith("application/json")) {
            return ResultJson.parse(new String(record.value(), UTF_8));
        }
        ObjectNode line = ResultJson.object();
        key(record).ifPresent(key -> line.put("key", key));
        line.put("sizeBytes", record.value() == null ? 0 : record.value().length);
        ObjectNode headers = line.putObject("headers");
        record.headers()
                .forEach(header ->
                        headers.put(header.key(), header(record, header.key()).orElse(null)));
        if (type.equals("application/x-npz")) {
            ObjectNode tensors = line.putObject("tensors");
            Npz.read(record.value(), Limits.DEFAULT).forEach((name, tensor) -> {
                tensors.put(name, tensor.toString());
                if (tensor.count() > 0 && tensor.count() <= MAX_VALUES_SHOWN) {
                    line.withObjectProperty("values")
                            .set(name, JSON.valueToTree(new Output(name, tensor, List.of()).value()));
                }
            });
        }
        return line;
    }

    public static ObjectNode error(ObjectNode source, String kind, String message) {
        ObjectNode line = ResultJson.object();
        line.set("source", source);
        line.putObject("error").put("kind", kind).put("message", message);
        return line;
    }

    static Optional<String> key(ConsumerRecord<byte[], byte[]> record) {
        return KafkaRecord.of(record).keyText();
    }

    /** The name of a record's camera, as in events: its key, in hexadecimal if that is not text. Empty without a key. */
    public static String camera(ConsumerRecord<byte[], byte[]> record) {
        byte[] key = record.key();
        return key == null
                ? ""
                : KafkaRecord.textOf(key).orElseGet(() -> "0x" + HexFormat.of().formatHex(key));
    }

    public static Optional<String> header(ConsumerRecord<byte[], byte[]> record, String name) {
        return Optional.ofNullable(record.headers().lastHeader(name))
                .map(Header::value)
                .map(value -> new String(value, UTF_8));
    }
}
