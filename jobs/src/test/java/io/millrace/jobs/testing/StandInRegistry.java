package io.millrace.jobs.testing;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** The reading side of Schema Registry's documented REST API, on loopback. */
public final class StandInRegistry implements AutoCloseable {
    public final Map<String, Map<String, ?>> entries = new ConcurrentHashMap<>();

    /** Each request's path and its {@code Authorization} header. */
    public final List<String> requests = new CopyOnWriteArrayList<>();

    /** The status of every answer, or 0 while it works. */
    public volatile int outage;

    private final HttpServer server;

    public StandInRegistry() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.start();
    }

    public String url() {
        return "http://localhost:" + server.getAddress().getPort();
    }

    /** Registers a record's schema under an id, and gives the framed record. */
    public byte[] frame(int id, GenericRecord record) throws IOException {
        entries.put("/schemas/ids/" + id, Map.of("schema", record.getSchema().toString()));
        byte[] data = encode(record);
        return ByteBuffer.allocate(5 + data.length)
                .put((byte) 0)
                .putInt(id)
                .put(data)
                .array();
    }

    public static byte[] encode(GenericRecord record) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryEncoder out = EncoderFactory.get().blockingBinaryEncoder(bytes, null);
        new GenericDatumWriter<GenericRecord>(record.getSchema()).write(record, out);
        out.flush();
        return bytes.toByteArray();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        int status = outage;
        requests.add(path + " " + exchange.getRequestHeaders().getFirst("Authorization"));
        Map<String, ?> entry = entries.get(path);
        Object body = status != 0
                ? "trouble"
                : entry != null ? entry : Map.of("error_code", 40403, "message", "Schema not found");
        exchange.sendResponseHeaders(status != 0 ? status : entry != null ? 200 : 404, 0);
        new ObjectMapper().writeValue(exchange.getResponseBody(), body);
        exchange.close();
    }
}
