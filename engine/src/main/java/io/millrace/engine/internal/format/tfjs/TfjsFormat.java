package io.millrace.engine.internal.format.tfjs;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.protobuf.InvalidProtocolBufferException;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.Format;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.internal.format.ModelFiles;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** TensorFlow.js graph models: a JSON file with its shards, or the older binary graph beside a manifest. */
public final class TfjsFormat implements Format {
    private static final String MANIFEST = "weights_manifest.json";
    private static final List<String> BINARY_GRAPHS = List.of("tensorflowjs_model.pb", "web_model.pb");
    private static final String CONVERT = "`tensorflowjs_converter --output_format=tfjs_graph_model`";

    @Override
    public String name() {
        return "TensorFlow.js";
    }

    @Override
    public boolean isEntry(String fileName) {
        return fileName.toLowerCase(Locale.ROOT).endsWith(".json") || BINARY_GRAPHS.contains(fileName);
    }

    @Override
    public boolean isModel(String entry, ModelFiles files) {
        try {
            return BINARY_GRAPHS.contains(entry) || parse(entry, files).has("modelTopology");
        } catch (ModelException notJson) {
            return false;
        }
    }

    @Override
    public List<String> fixedEntries() {
        return List.of("model.json", BINARY_GRAPHS.get(0));
    }

    @Override
    public ImportedModel read(String entry, ModelFiles files) {
        if (BINARY_GRAPHS.contains(entry)) {
            return readBinary(entry, files);
        }
        JsonNode json = parse(entry, files);
        JsonNode topology = json.path("modelTopology");
        if (topology.has("model_config") || topology.has("class_name")) {
            throw new ModelException(
                    "this is a TensorFlow.js layers model; convert it to a graph model with " + CONVERT);
        }
        if (topology.has("node")) {
            return imported(json, Wire.Artifacts.newBuilder(), files);
        }
        if (!json.has("weightsManifest") && !json.path(0).has("weights")) {
            throw new ModelException(
                    "this JSON file is not a TensorFlow.js graph model: it has no 'modelTopology' with nodes");
        }
        String graph = BINARY_GRAPHS.stream()
                .filter(name -> entry.equals(MANIFEST) && files.exists(name))
                .findFirst()
                .orElseThrow(() -> new ModelException("this is a manifest of weights with no graph; give the model.json"
                        + " that belongs to it, or export the model with " + CONVERT));
        return readBinary(graph, files);
    }

    private static ImportedModel readBinary(String entry, ModelFiles files) {
        try {
            Wire.GraphDef graph = Wire.GraphDef.parseFrom(files.map(entry));
            JsonNode json = JsonNodeFactory.instance.objectNode().set("weightsManifest", parse(MANIFEST, files));
            return imported(json, Wire.Artifacts.newBuilder().setModelTopology(graph), files);
        } catch (InvalidProtocolBufferException e) {
            throw new ModelException("'" + entry + "' is damaged or cut off: it is not a TensorFlow graph", e);
        }
    }

    private static ImportedModel imported(JsonNode json, Wire.Artifacts.Builder start, ModelFiles files) {
        Wire.Artifacts model = ProtoJson.merge(json, start).build();
        Wire.Signature signature = model.hasSignature()
                ? model.getSignature()
                : model.getUserDefinedMetadata().getSignature();
        Weights weights = new Weights(model.getWeightsManifestList(), files);
        Map<String, String> metadata = new TreeMap<>();
        json.path("userDefinedMetadata")
                .properties()
                .forEach(field -> metadata.put(
                        field.getKey(),
                        field.getValue().isTextual()
                                ? field.getValue().asText()
                                : field.getValue().toString()));
        metadata.remove("signature");
        signature
                .getOutputsMap()
                .forEach((key, port) -> metadata.put(
                        "signature.outputs." + key, Edge.parse(port.getName()).toString()));
        return new ImportedModel(
                new TfjsImporter(model.getModelTopology(), weights, files.limits()).graph(signature),
                metadata,
                List.of());
    }

    private static JsonNode parse(String name, ModelFiles files) {
        JsonFactory factory = JsonFactory.builder()
                .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(files.limits().maxNesting())
                        .build())
                .build();
        try {
            return new ObjectMapper(factory).readTree(files.bytes(name));
        } catch (IOException e) {
            String reason = e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.toString();
            throw new ModelException(
                    "'" + name + "' is damaged or cut off: "
                            + reason.replaceAll("(?s)[(\\n].*", "").strip(),
                    e);
        }
    }
}
