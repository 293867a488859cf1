package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.TopologicalSort;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The layers of a model, or of a branch or a loop's body.
 *
 * @param layers in the order of the file
 */
record Network(List<Layer> layers) {
    /** Joins the {@code layers} and the {@code edges} of an element. */
    static Network of(XmlElement xml) {
        Map<Layer.Source, Layer.Source> edges = new HashMap<>();
        xml.child("edges")
                .all("edge")
                .forEach(edge -> edges.put(
                        new Layer.Source(edge.get("to-layer"), edge.get("to-port")),
                        new Layer.Source(edge.get("from-layer"), edge.get("from-port"))));
        Set<Layer.Source> consumed = Set.copyOf(edges.values());
        return new Network(xml.child("layers")
                .all("layer")
                .map(layer -> new Layer(layer, inputs(layer, edges), consumed))
                .toList());
    }

    List<Layer> ofType(String type) {
        return layers.stream().filter(layer -> layer.type().equals(type)).toList();
    }

    /** The layers in topological order, and otherwise in the file's. */
    List<Layer> sorted() {
        Set<Layer.Source> written = new HashSet<>();
        for (Layer layer : layers) {
            if (!layer.sources().stream().allMatch(written::add)) {
                throw new ModelException(layer + " has an id that is used twice");
            }
        }
        return TopologicalSort.of(
                layers,
                Layer::inputs,
                Layer::sources,
                layer -> layer + " depends on a cycle, or on a port that no layer has");
    }

    private static List<Layer.Source> inputs(XmlElement layer, Map<Layer.Source, Layer.Source> edges) {
        return layer.child("input")
                .all("port")
                .map(port -> Optional.ofNullable(edges.get(new Layer.Source(layer.get("id"), port.get("id"))))
                        .orElseThrow(() -> new ModelException(
                                "no edge leads to port " + port.get("id") + " of layer '" + layer.get("name") + "'")))
                .toList();
    }
}
