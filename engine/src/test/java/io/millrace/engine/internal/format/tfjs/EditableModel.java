package io.millrace.engine.internal.format.tfjs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;

/** A graph model that a test can change before it is written: a case from {@code tools/tfjs_cases.mjs}, or a new one. */
final class EditableModel {
    static final ObjectMapper JSON = new ObjectMapper();

    private final ObjectNode source;

    private EditableModel(JsonNode source) {
        this.source = source.deepCopy();
    }

    static List<EditableModel> cases() {
        try (InputStream in = new GZIPInputStream(EditableModel.class.getResourceAsStream("/tfjs/cases.json.gz"))) {
            return JSON.readTree(in).valueStream().map(EditableModel::new).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static EditableModel named(String name) {
        return cases().stream()
                .filter(source -> source.toString().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** A model with no signature, whose only node is the input {@code x}. */
    static EditableModel withInput(long... shape) {
        EditableModel source = new EditableModel(JSON.createObjectNode());
        ArrayNode dims = source.node("x", "Placeholder").withArray("/attr/shape/shape/dim");
        for (long length : shape) {
            dims.addObject().put("size", length);
        }
        return source;
    }

    ObjectNode model() {
        return source.withObject("/model");
    }

    ArrayNode nodes() {
        return model().withArray("/modelTopology/node");
    }

    ObjectNode node(String name, String op, String... inputs) {
        ObjectNode node = nodes().addObject().put("name", name).put("op", op);
        return node.set("input", JSON.valueToTree(inputs));
    }

    static ObjectNode withText(ObjectNode node, String key, String text) {
        node.withObject("/attr/" + key).put("s", text.getBytes(UTF_8));
        return node;
    }

    /** Adds a constant in a shard of its own, {@code NAME.bin}. */
    String constant(String name, Tensor tensor) {
        Tensor stored = tensor.type().isFloating() ? tensor : tensor.cast(DataType.INT32);
        byte[] bytes = new byte[stored.sizeBytes()];
        stored.bytes().get(bytes);
        node(name, "Const");
        source.withObject("/shards").put(name + ".bin", bytes);
        ObjectNode group = model().withArray("/weightsManifest").addObject();
        group.putArray("paths").add(name + ".bin");
        group.putArray("weights")
                .addObject()
                .put("name", name)
                .put("dtype", stored.type().toString())
                .set("shape", JSON.valueToTree(stored.shape()));
        return name;
    }

    Map<String, Tensor> inputs() {
        return tensors("inputs");
    }

    Map<String, Tensor> outputs() {
        return tensors("outputs");
    }

    /** Writes the shards and {@code model.json}, and returns that. */
    Path write(Path folder) throws IOException {
        for (Map.Entry<String, JsonNode> shard : source.path("shards").properties()) {
            Files.write(folder.resolve(shard.getKey()), shard.getValue().binaryValue());
        }
        return Files.write(folder.resolve("model.json"), JSON.writeValueAsBytes(model()));
    }

    @Override
    public String toString() {
        return source.path("name").asText();
    }

    private Map<String, Tensor> tensors(String key) {
        Map<String, Tensor> tensors = new LinkedHashMap<>();
        source.path(key)
                .forEachEntry((name, json) -> tensors.put(
                        name,
                        Tensor.wrap(
                                DataType.valueOf(json.get("dtype").asText().toUpperCase(Locale.ROOT)),
                                ByteBuffer.wrap(Base64.getDecoder()
                                        .decode(json.get("data").asText())),
                                JSON.convertValue(json.get("shape"), long[].class))));
        return tensors;
    }
}
