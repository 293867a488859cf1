package io.millrace.engine.internal.format.openvino;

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
     * A kind of recurrence.
     *
     * @param states how many tensors it carries from step to step
     * @param gates where each of ONNX's gates is among OpenVINO's
     */
    private record Recurrence(String onnx, int states, List<Integer> gates, String activations) {}

    private RecurrentRules() {}

    static void addTo(Rules rules) {
        for (Recurrence kind : List.of(
                new Recurrence("RNN", 1, List.of(0), "tanh"),
                new Recurrence("GRU", 1, List.of(0, 1, 2), "sigmoid,tanh"),
                new Recurrence("LSTM", 2, List.of(1, 3, 0, 2), "sigmoid,tanh,tanh"))) {
            rules.many(kind.onnx + "Cell", op -> cell(op, kind));
            rules.many(kind.onnx + "Sequence", op -> sequence(op, kind));
        }
    }

    /** The inputs are the step, the states, the two weights and the bias. */
    private static List<String> cell(NodeContext op, Recurrence kind) {
        List<String> inputs =
                op.ins().stream().map(input -> op.unsqueeze(input, 0)).toList();
        List<String> outputs = recur(
                op,
                kind,
                inputs.get(0),
                inputs.subList(1, 1 + kind.states),
                "",
                inputs.subList(1 + kind.states, inputs.size()));
        return outputs.stream().skip(1).map(state -> op.squeeze(state, 0)).toList();
    }

    /** As a cell, with the sequences' lengths after the states. The batch comes first here, and second in ONNX. */
    private static List<String> sequence(NodeContext op, Recurrence kind) {
        int lengths = 1 + kind.states;
        List<String> swapped = op.ins().stream()
                .limit(lengths)
                .map(input -> op.transpose(input, 1, 0, 2))
                .toList();
        boolean whole = op.isConstant(lengths)
                && Arrays.stream(op.constant(lengths).longs()).allMatch(length -> length == op.shape(0)[1]);
        List<String> outputs = recur(
                op,
                kind,
                swapped.get(0),
                swapped.subList(1, lengths),
                whole ? "" : op.in(lengths, DataType.INT32),
                op.ins().subList(lengths + 1, op.ins().size()));
        return Stream.concat(
                        Stream.of(op.transpose(outputs.get(0), 2, 1, 0, 3)),
                        outputs.stream().skip(1).map(state -> op.transpose(state, 1, 0, 2)))
                .toList();
    }

    private static List<String> recur(
            NodeContext op, Recurrence kind, String x, List<String> states, String lengths, List<String> weights) {
        op.choice("weights_format", "fico");
        op.refuseIf(weights.size() > 3 || op.flag("input_forget", false), "peepholes or coupled gates");
        String direction = op.choice("direction", "forward", "reverse", "bidirectional");
        List<String> inputs = new ArrayList<>(List.of(
                x,
                reordered(op, kind, weights.get(0)),
                reordered(op, kind, weights.get(1)),
                bias(op, kind, weights.get(2)),
                lengths));
        inputs.addAll(states);
        GraphBuilder.Draft node = op.node(kind.onnx, inputs)
                .with("hidden_size", op.integer("hidden_size"))
                .with("direction", direction)
                .with("activations", activations(op, kind, direction.equals("bidirectional") ? 2 : 1));
        if (op.real("clip", 0) > 0 && Float.isFinite(op.real("clip"))) {
            node.with("clip", op.real("clip"));
        }
        if (op.flag("linear_before_reset", false)) {
            node.with("linear_before_reset", true);
        }
        return node.outputs(1 + kind.states);
    }

    private static String reordered(NodeContext op, Recurrence kind, String weights) {
        if (kind.gates.get(0) == 0) {
            return weights;
        }
        long size = op.integer("hidden_size");
        return op.concat(
                1,
                kind.gates.stream()
                        .map(gate -> op.slice(weights, 1, gate * size, (gate + 1) * size))
                        .toList());
    }

    /** ONNX has a bias for the state too. OpenVINO has summed the two, but for a GRU's that its reset gate scales. */
    private static String bias(NodeContext op, Recurrence kind, String summed) {
        long size = op.integer("hidden_size");
        if (!op.flag("linear_before_reset", false)) {
            return op.add("Pad", reordered(op, kind, summed), op.ints(0, 0, 0, kind.gates.size() * size));
        }
        String padded = op.add("Pad", op.slice(summed, 1, 0, 3 * size), op.ints(0, 0, 0, 2 * size));
        return op.concat(1, padded, op.slice(summed, 1, 3 * size, 4 * size));
    }

    private static String[] activations(NodeContext op, Recurrence kind, int directions) {
        Map<String, String> known = Map.of("relu", "Relu", "sigmoid", "Sigmoid", "tanh", "Tanh");
        List<String> names = Layer.items(op.text("activations", kind.activations))
                .limit(Layer.items(kind.activations).count())
                .map(name -> Optional.ofNullable(known.get(name)).orElseThrow(() -> op.refuse("activations")))
                .toList();
        return Collections.nCopies(directions, names).stream()
                .flatMap(List::stream)
                .toArray(String[]::new);
    }
}
