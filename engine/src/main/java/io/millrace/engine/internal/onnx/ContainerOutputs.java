package io.millrace.engine.internal.onnx;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Turns the maps and sequences that classical models give into tensors. A {@code ZipMap} gives the tensor that it
 * zips, and its keys go into the model's metadata, which an engine file keeps. A {@code SequenceConstruct} named
 * {@code y} gives the outputs {@code y.0}, {@code y.1} and so on.
 */
public final class ContainerOutputs {
    private static final String KEYS = "millrace.keys.";
    private static final String ZIP_MAP = "ai.onnx.ml:ZipMap";
    private static final ObjectMapper JSON = new ObjectMapper();

    /** A graph, the names of the outputs that it had containers for, and what to add to its metadata. */
    record Flattened(Graph graph, Set<String> replaced, Map<String, String> metadata) {}

    private ContainerOutputs() {}

    /** The keys along an output's last axis. Empty unless the output was a map. */
    public static List<String> keys(Map<String, String> metadata, String output) {
        String keys = metadata.get(KEYS + output);
        try {
            return keys == null ? List.of() : List.of(JSON.readValue(keys, String[].class));
        } catch (JsonProcessingException e) {
            throw new ModelException("the metadata " + KEYS + output + " is not a list of strings", e);
        }
    }

    static Flattened flatten(Graph graph) {
        Map<String, Node> producers = graph.producers();
        List<Node> nodes = new ArrayList<>(graph.nodes());
        List<TensorSpec> outputs = new ArrayList<>();
        Set<String> replaced = new HashSet<>();
        Map<String, String> metadata = new HashMap<>();
        for (TensorSpec output : graph.outputs()) {
            Node source = producers.get(output.name());
            while (source != null && source.op().equals("Identity")) {
                source = producers.get(source.input(0));
            }
            if (source == null || !(source.op().equals(ZIP_MAP) || source.op().equals("SequenceConstruct"))) {
                outputs.add(output);
                continue;
            }
            replaced.add(output.name());
            nodes.removeIf(node -> node.outputs().contains(output.name()));
            boolean map = source.op().equals(ZIP_MAP);
            for (int i = 0; i < source.inputs().size(); i++) {
                String name = map ? output.name() : output.name() + "." + i;
                nodes.add(new Node("", "Identity", List.of(source.input(i)), List.of(name), Map.of()));
                outputs.add(TensorSpec.unknown(name));
            }
            if (map) {
                metadata.put(
                        KEYS + output.name(), JSON.valueToTree(keysOf(source)).toString());
            }
        }
        return new Flattened(
                replaced.isEmpty()
                        ? graph
                        : graph.withNodes(nodes).withOutputs(outputs).pruned(),
                replaced,
                metadata);
    }

    private static List<String> keysOf(Node zipMap) {
        return zipMap.attributes().get("classlabels_strings") instanceof Attribute.Texts labels
                ? labels.values()
                : Arrays.stream(zipMap.integers("classlabels_int64s"))
                        .mapToObj(Long::toString)
                        .toList();
    }
}
