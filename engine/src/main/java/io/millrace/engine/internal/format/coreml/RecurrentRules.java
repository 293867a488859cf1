package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Recurrent layers. Core ML concatenates the two directions along the last axis; ONNX has an axis for the direction.
 */
final class RecurrentRules {
    private static final Map<String, String> ACTIVATIONS = Map.of("sigmoid", "Sigmoid", "tanh", "Tanh", "relu", "Relu");

    private RecurrentRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addMultiOutput("lstm", RecurrentRules::lstm);
        rules.addMultiOutput("gru", RecurrentRules::gru);
        rules.addMultiOutput("rnn", RecurrentRules::rnn);
    }

    /** The gates are input, forget, output and cell; ONNX has the output before the forget gate. */
    private static List<String> lstm(NodeContext c) {
        c.refuseIf(c.has("clip"), "clip");
        int[] gates = {0, 2, 1, 3};
        boolean hasPeepholes = c.has("peephole") || c.has("peephole_back");
        List<String> inputs = new ArrayList<>(inputs(c, gates));
        inputs.add(state(c, "initial_c"));
        inputs.add(hasPeepholes ? c.graph().constant(stacked(c, "peephole", 0, 2, 1)) : "");
        return results(
                c,
                c.node("LSTM", inputs),
                3,
                activation(c, "recurrent_activation", "sigmoid"),
                activation(c, "cell_activation", "tanh"),
                activation(c, "activation", "tanh"));
    }

    /** The gates are reset, output and update; ONNX has the update gate first. */
    private static List<String> gru(NodeContext c) {
        return results(
                c,
                c.node("GRU", inputs(c, 2, 0, 1)).with("linear_before_reset", c.flag("reset_after")),
                2,
                activation(c, "recurrent_activation", "sigmoid"),
                activation(c, "activation", "tanh"));
    }

    private static List<String> rnn(NodeContext c) {
        return results(c, c.node("RNN", inputs(c, 0)), 2, activation(c, "activation", "tanh"));
    }

    /** A reverse layer's output is in processing order, so it is a forward layer on the reversed input. */
    private static List<String> inputs(NodeContext c, int... gates) {
        boolean reverse = c.text("direction", "forward").equals("reverse");
        Tensor biases = Tensor.concat(1, List.of(stacked(c, "input_bias", gates), stacked(c, "bias", gates)));
        return List.of(
                reverse ? c.reversed(c.x(), 0) : c.x(),
                c.graph().constant(stacked(c, "weight_ih", gates)),
                c.graph().constant(stacked(c, "weight_hh", gates)),
                c.graph().constant(biases),
                "",
                state(c, "initial_h"));
    }

    private static List<String> results(NodeContext c, GraphBuilder.Draft node, int count, String... activations) {
        int directions = directions(c);
        List<String> outputs = node.with("hidden_size", hidden(c))
                .with("direction", directions == 2 ? "bidirectional" : "forward")
                .with(
                        "activations",
                        Collections.nCopies(directions, activations).stream()
                                .flatMap(Stream::of)
                                .toArray(String[]::new))
                .outputs(count);
        List<String> results = new ArrayList<>();
        outputs.subList(1, count).forEach(state -> results.add(joined(c, state, 0)));
        results.add(0, c.flag("output_sequence") ? joined(c, outputs.get(0), 1) : c.unsqueeze(results.get(0), 0));
        return results;
    }

    private static String state(NodeContext c, String key) {
        String stacked = c.unsqueeze(c.value(key), 0);
        return directions(c) == 1 ? stacked : c.concat(0, halves(c, stacked, -1));
    }

    private static String joined(NodeContext c, String stacked, int axis) {
        String wide = directions(c) == 1 ? stacked : c.concat(-1, halves(c, stacked, axis));
        return c.squeeze(wide, axis);
    }

    private static List<String> halves(NodeContext c, String value, int axis) {
        return c.node("Split", value).with("axis", axis).with("num_outputs", 2).outputs(2);
    }

    /** An argument for each direction, with its gates in the given order. One that is left out is zero. */
    private static Tensor stacked(NodeContext c, String key, int... gates) {
        int hidden = hidden(c);
        List<Tensor> parts = new ArrayList<>();
        for (String name : List.of(key, key + "_back").subList(0, directions(c))) {
            for (int gate : gates) {
                parts.add(
                        c.has(name)
                                ? c.tensor(name).slice(0, gate * hidden, (gate + 1) * hidden)
                                : Tensor.zeros(DataType.FLOAT32, hidden));
            }
        }
        Tensor joined = Tensor.concat(0, parts);
        long rows = (long) gates.length * hidden;
        return joined.rank() == 1
                ? joined.reshape(directions(c), rows)
                : joined.reshape(directions(c), rows, joined.length(1));
    }

    private static int hidden(NodeContext c) {
        return c.tensor("weight_hh").length(1);
    }

    private static int directions(NodeContext c) {
        return c.choice("direction", "forward", Map.of("forward", 1, "reverse", 1, "bidirectional", 2));
    }

    private static String activation(NodeContext c, String key, String fallback) {
        return c.choice(key, fallback, ACTIVATIONS);
    }
}
