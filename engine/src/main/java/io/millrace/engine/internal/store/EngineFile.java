package io.millrace.engine.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.onnx.OnnxReader;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.internal.support.AtomicFile;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * The {@code .millrace} file. Its numbers are little-endian, and its parts are:
 *
 * <ol>
 *   <li>the 8 bytes {@code MILLRACE};
 *   <li>the format version, the manifest's length and the graph's length, each in 4 bytes;
 *   <li>the manifest, in JSON;
 *   <li>the graph, in ONNX's encoding, with offsets into the weights;
 *   <li>the weights, from the next multiple of 64 bytes;
 *   <li>the CRC-32C of all that went before, in 4 bytes.
 * </ol>
 */
public final class EngineFile {
    public static final String EXTENSION = ".millrace";
    private static final int VERSION = 1;
    private static final byte[] MAGIC = "MILLRACE".getBytes(US_ASCII);
    private static final int HEADER_BYTES = 20;
    private static final ObjectMapper JSON = new ObjectMapper();

    private EngineFile() {}

    static boolean matches(byte[] head) {
        return head.length >= MAGIC.length && Arrays.equals(head, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    public static void write(CompiledModel model, Path file) throws IOException {
        OnnxWriter onnx = new OnnxWriter(model.graph(), Map.of());
        byte[] manifest = JSON.writeValueAsBytes(manifest(model));
        byte[] graph = onnx.encodedGraph();
        AtomicFile.write(file, raw -> {
            CheckedOutputStream out = new CheckedOutputStream(raw, new CRC32C());
            out.write(MAGIC);
            out.write(ints(VERSION, manifest.length, graph.length));
            out.write(manifest);
            out.write(graph);
            out.write(new byte[OnnxWriter.padding((long) HEADER_BYTES + manifest.length + graph.length)]);
            onnx.writeWeights(out);
            raw.write(ints((int) out.getChecksum().getValue()));
        });
    }

    static CompiledModel read(Path file, Limits limits) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            if (channel.size() < HEADER_BYTES + 4 || !matches(ModelFiles.head(file))) {
                throw new ModelException("not an engine file, or one that is cut off");
            }
            ByteBuffer header = map(channel, MAGIC.length, HEADER_BYTES - MAGIC.length);
            int version = header.getInt();
            if (version != VERSION) {
                throw new ModelException("the engine file has format version " + version + ", but this release reads "
                        + VERSION + "; upgrade Millrace, or compile the model again");
            }
            verify(channel);
            byte[] manifestBytes = new byte[header.getInt()];
            map(channel, HEADER_BYTES, manifestBytes.length).get(manifestBytes);
            ByteBuffer encoded = map(channel, (long) HEADER_BYTES + manifestBytes.length, header.getInt());
            long graphEnd = (long) HEADER_BYTES + manifestBytes.length + encoded.remaining();
            long weightsStart = graphEnd + OnnxWriter.padding(graphEnd);
            Graph graph = OnnxReader.read(
                            encoded, (name, offset, length) -> map(channel, weightsStart + offset, length), limits)
                    .graph();
            return compiled(JSON.readTree(manifestBytes), graph);
        }
    }

    /** Reads through a small buffer, since the pages of a mapping would count as the process's memory. */
    private static void verify(FileChannel channel) throws IOException {
        long end = channel.size() - 4;
        CRC32C crc = new CRC32C();
        ByteBuffer buffer = ByteBuffer.allocate(1 << 18);
        for (long position = 0; position < end; position += buffer.limit()) {
            buffer.clear().limit((int) Math.min(buffer.capacity(), end - position));
            if (channel.read(buffer, position) < 0) {
                throw new ModelException("the engine file was cut off while it was being read");
            }
            crc.update(buffer.flip());
        }
        if ((int) crc.getValue() != map(channel, end, 4).getInt()) {
            throw new ModelException(
                    "the engine file is cut off or damaged: its checksum is wrong; compile or copy it again");
        }
    }

    private static ObjectNode manifest(CompiledModel model) {
        ObjectNode manifest = JSON.createObjectNode()
                .put("formatVersion", VERSION)
                .put("id", model.id())
                .put("format", model.format());
        // The signature is here for people; the graph is what counts.
        manifest.set(
                "inputs",
                JSON.valueToTree(model.graph().inputs().stream()
                        .map(TensorSpec::toString)
                        .toList()));
        manifest.set(
                "outputs",
                JSON.valueToTree(model.graph().outputs().stream()
                        .map(TensorSpec::toString)
                        .toList()));
        manifest.set("labels", JSON.valueToTree(model.labels()));
        manifest.set("metadata", JSON.valueToTree(model.metadata()));
        return manifest;
    }

    private static CompiledModel compiled(JsonNode manifest, Graph graph) {
        return new CompiledModel(
                manifest.path("id").asText(),
                manifest.path("format").asText(),
                graph,
                manifest.path("metadata")
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, field -> field.getValue().asText())),
                manifest.path("labels").valueStream().map(JsonNode::asText).toList());
    }

    private static ByteBuffer map(FileChannel channel, long offset, long lengthBytes) {
        try {
            return channel.map(FileChannel.MapMode.READ_ONLY, offset, lengthBytes)
                    .order(ByteOrder.LITTLE_ENDIAN);
        } catch (IOException e) {
            throw new ModelException("the engine file is cut off or damaged", e);
        }
    }

    private static byte[] ints(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(4 * values.length).order(ByteOrder.LITTLE_ENDIAN);
        Arrays.stream(values).forEach(bytes::putInt);
        return bytes.array();
    }
}
