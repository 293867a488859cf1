package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Recurrent layers. A cell is a sequence of one step. */
final class RecurrentRules {
    /**
     * RNN, GRU or LSTM.
     *
     * @param states the number of state tensors
     * @param gates for each gate in ONNX's order, its position in OpenVINO's
     */
    private record Recurrence(String op, int states, List<Integer> gates, String activations) {}

    private RecurrentRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        for (Recurrence kind : List.of(
                new Recurrence("RNN", 1, List.of(0), "tanh"),
                new Recurrence("GRU", 1, List.of(0, 1, 2), "sigmoid,tanh"),
                new Recurrence("LSTM", 2, List.of(1, 3, 0, 2), "sigmoid,tanh,tanh"))) {
            rules.addMultiOutput(kind.op + "Cell", c -> cell(c, kind));
            rules.addMultiOutput(kind.op + "Sequence", c -> sequence(c, kind));
        }
    }

    /** The inputs are the step, the states, the two weights and the bias. */
    private static List<String> cell(NodeContext c, Recurrence kind) {
        List<String> inputs =
                c.inputs().stream().map(input -> c.unsqueeze(input, 0)).toList();
        List<String> outputs = recur(
                c,
                kind,
                inputs.get(0),
                inputs.subList(1, 1 + kind.states),
                "",
                inputs.subList(1 + kind.states, inputs.size()));
        return outputs.stream().skip(1).map(state -> c.squeeze(state, 0)).toList();
    }

    /** As a cell, with the sequences' lengths after the states. The batch comes first here, and second in ONNX. */
    private static List<String> sequence(NodeContext c, Recurrence kind) {
        int lengths = 1 + kind.states;
        List<String> swapped = c.inputs().stream()
                .limit(lengths)
                .map(input -> c.transpose(input, 1, 0, 2))
                .toList();
        boolean whole = c.isConstant(lengths)
                && Arrays.stream(c.constant(lengths).longs()).allMatch(length -> length == c.shape(0)[1]);
        List<String> outputs = recur(
                c,
                kind,
                swapped.get(0),
                swapped.subList(1, lengths),
                whole ? "" : c.input(lengths, DataType.INT32),
                c.inputs().subList(lengths + 1, c.inputs().size()));
        return Stream.concat(
                        Stream.of(c.transpose(outputs.get(0), 2, 1, 0, 3)),
                        outputs.stream().skip(1).map(state -> c.transpose(state, 1, 0, 2)))
                .toList();
    }

    private static List<String> recur(
            NodeContext c, Recurrence kind, String x, List<String> states, String lengths, List<String> weights) {
        c.choice("weights_format", "fico");
        c.refuseIf(weights.size() > 3 || c.flag("input_forget", false), "peepholes or coupled gates");
        String direction = c.choice("direction", "forward", "reverse", "bidirectional");
        List<String> inputs = new ArrayList<>(List.of(
                x,
                reordered(c, kind, weights.get(0)),
                reordered(c, kind, weights.get(1)),
                bias(c, kind, weights.get(2)),
                lengths));
        inputs.addAll(states);
        GraphBuilder.Draft node = c.node(kind.op, inputs)
                .with("hidden_size", c.integer("hidden_size"))
                .with("direction", direction)
                .with("activations", activations(c, kind, direction.equals("bidirectional") ? 2 : 1));
        if (c.real("clip", 0) > 0 && Float.isFinite(c.real("clip"))) {
            node.with("clip", c.real("clip"));
        }
        if (c.flag("linear_before_reset", false)) {
            node.with("linear_before_reset", true);
        }
        return node.outputs(1 + kind.states);
    }

    private static String reordered(NodeContext c, Recurrence kind, String weights) {
        if (kind.gates.get(0) == 0) {
            return weights;
        }
        long size = c.integer("hidden_size");
        return c.concat(
                1,
                kind.gates.stream()
                        .map(gate -> c.slice(weights, 1, gate * size, (gate + 1) * size))
                        .toList());
    }

    /**
     * ONNX has an input bias and a recurrent bias. OpenVINO stores their sum, except with {@code linear_before_reset}.
     */
    private static String bias(NodeContext c, Recurrence kind, String summed) {
        long size = c.integer("hidden_size");
        if (!c.flag("linear_before_reset", false)) {
            return c.add("Pad", reordered(c, kind, summed), c.ints(0, 0, 0, kind.gates.size() * size));
        }
        String padded = c.add("Pad", c.slice(summed, 1, 0, 3 * size), c.ints(0, 0, 0, 2 * size));
        return c.concat(1, padded, c.slice(summed, 1, 3 * size, 4 * size));
    }

    private static String[] activations(NodeContext c, Recurrence kind, int directions) {
        Map<String, String> known = Map.of("relu", "Relu", "sigmoid", "Sigmoid", "tanh", "Tanh");
        List<String> names = Layer.items(c.text("activations", kind.activations))
                .limit(Layer.items(kind.activations).count())
                .map(name -> Optional.ofNullable(known.get(name)).orElseThrow(() -> c.refuse("activations")))
                .toList();
        return Collections.nCopies(directions, names).stream()
                .flatMap(List::stream)
                .toArray(String[]::new);
    }
}
