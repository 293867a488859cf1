package io.millrace.engine.internal.format.openvino;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Layers with networks inside. A port map ties the layer's ports to the parameters and results of such a body. */
final class ControlFlowRules {
    private ControlFlowRules() {}

    static void addTo(Rules rules) {
        rules.many("If", ControlFlowRules::choose);
        rules.many("Loop", op -> {
            String trips = op.single(0, DataType.INT64);
            String endless = op.add("Less", trips, op.index(0));
            return repeat(op, op.add("Where", endless, forever(op), trips), op.single(1, DataType.BOOL));
        });
        rules.many("TensorIterator", op -> {
            op.refuseIf(
                    op.layer().xml().child("port_map").all("input").noneMatch(ControlFlowRules::isSliced),
                    "no sliced input");
            return repeat(op, forever(op), op.graph().scalar(DataType.BOOL, 1));
        });
    }

    private static List<String> choose(NodeContext op) {
        if (op.isConstant(0)) {
            return branch(op, op.constant(0).getLong(0) == 0 ? "else" : "then", op.graph());
        }
        GraphBuilder.Draft node = op.node("If", op.in(0, DataType.BOOL));
        for (String side : List.of("then", "else")) {
            GraphBuilder branch = op.graph().subgraph();
            branch(op, side, branch).forEach(branch::output);
            node.with(side + "_branch", branch.build());
        }
        return node.outputs(op.outputs().size());
    }

    private static List<String> branch(NodeContext op, String side, GraphBuilder graph) {
        XmlElement ports = op.layer().xml().child(side + "_port_map");
        Map<String, Value> parameters = new HashMap<>();
        ports.all("input").forEach(port -> parameters.put(inner(port), op.value(outer(port))));
        Network body = Network.of(op.layer().xml().child(side + "_body"));
        Map<String, Value> results = op.translation().translate(body, graph, parameters);
        return outputs(ports).stream()
                .map(port -> result(results, inner(port)).name())
                .toList();
    }

    private static List<String> repeat(NodeContext op, String maxTrips, String condition) {
        XmlElement ports = op.layer().xml().child("port_map");
        Network network = Network.of(op.layer().xml().child("body"));
        Map<String, String> fedBack = new HashMap<>();
        op.layer()
                .xml()
                .child("back_edges")
                .all("edge")
                .forEach(edge -> fedBack.put(edge.get("to-layer"), edge.get("from-layer")));

        GraphBuilder body = op.graph().subgraph();
        String turn = body.input(TensorSpec.of(body.freshName("turn"), DataType.INT64));
        String going = body.input(TensorSpec.of(body.freshName("going"), DataType.BOOL));
        List<String> operands = new ArrayList<>(List.of(maxTrips, condition));
        List<String> carried = new ArrayList<>();
        Map<String, Value> parameters = new HashMap<>();
        for (XmlElement port : ports.all("input").toList()) {
            TensorSpec declared = parameter(network, inner(port));
            if (outer(port) < 0) {
                parameters.putIfAbsent(
                        inner(port),
                        Value.of(body.add("Reshape", turn, body.ints(declared.shape())), declared, Value.Kind.SHAPED));
                continue;
            }
            Value outside = op.value(outer(port));
            Value.Kind kind = outside.kind() == Value.Kind.CONSTANT ? Value.Kind.SHAPED : outside.kind();
            if (isSliced(port)) {
                String parts = op.add("Div", op.lengthOf(outside.name(), axis(port)), op.ints(partSize(op, port)));
                operands.set(0, op.add("Min", operands.get(0), op.reshape(parts)));
                parameters.put(inner(port), Value.of(part(op, body, port, turn), declared, kind));
            } else if (fedBack.containsKey(inner(port))) {
                operands.add(outside.name());
                carried.add(fedBack.get(inner(port)));
                String name = body.input(new TensorSpec(
                        body.freshName(declared.name()), outside.spec().type(), null));
                parameters.put(inner(port), Value.of(name, declared, kind));
            } else {
                parameters.put(inner(port), outside);
            }
        }

        Map<String, Value> results = op.translation().translate(network, body, parameters);
        body.output(ports.all("output")
                .filter(port -> port.get("purpose").equals("execution_condition"))
                .findFirst()
                .map(port -> body.add("Reshape", result(results, inner(port)).name(), body.ints()))
                .orElse(going));
        carried.forEach(id -> body.output(result(results, id).name()));
        List<XmlElement> stacked = outputs(ports).stream()
                .filter(port -> isSliced(port) || !carried.contains(inner(port)))
                .toList();
        stacked.forEach(port -> body.output(result(results, inner(port)).name()));
        List<String> made =
                op.node("Loop", operands).with("body", body.build()).outputs(carried.size() + stacked.size());
        return outputs(ports).stream()
                .map(port -> stacked.contains(port)
                        ? unstacked(
                                op,
                                port,
                                made.get(carried.size() + stacked.indexOf(port)),
                                result(results, inner(port)))
                        : made.get(carried.indexOf(inner(port))))
                .toList();
    }

    /** The part of a sliced input that belongs to a turn. */
    private static String part(NodeContext op, GraphBuilder body, XmlElement port, String turn) {
        long length = op.shape(outer(port))[op.axis(outer(port), axis(port))];
        boolean forward = port.integer("stride", 1) > 0;
        long low = forward ? port.integer("start", 0) : port.integer("end", 0);
        long high = forward ? port.integer("end", -1) : port.integer("start", -1);
        op.refuseIf(low != 0 || (high != -1 && (length < 0 || high < length - 1)), "slices of a part of an input");
        String whole = op.in(outer(port));
        String size = body.ints(partSize(op, port));
        String done = body.add("Mul", turn, size);
        String from = forward ? done : body.add("Sub", body.add("Sub", op.lengthOf(whole, axis(port)), size), done);
        return body.add("Slice", whole, from, body.add("Add", from, size), body.ints(axis(port)));
    }

    /** From the results of all turns along a new first axis: the last, or all of them joined along the port's axis. */
    private static String unstacked(NodeContext op, XmlElement port, String stack, Value result) {
        if (!isSliced(port)) {
            return op.add("Gather", stack, op.index(-1));
        }
        int rank = result.spec().rank();
        int axis = (int) Math.floorMod(axis(port), (long) rank);
        String ordered = port.integer("stride", 1) > 0 ? stack : op.reversed(stack, 0);
        String shape = op.add("Shape", stack);
        return op.add(
                "Reshape",
                op.transpose(ordered, Permutations.moving(rank + 1, 0, axis)),
                op.concat(0, op.slice(shape, 0, 1, axis + 1L), op.ints(-1), op.slice(shape, 0, axis + 2L, rank + 1L)));
    }

    private static long partSize(NodeContext op, XmlElement port) {
        long size = port.integer("part_size", 1);
        op.refuseIf(size < 1 || Math.abs(port.integer("stride", 1)) != size, "slices that overlap or leave gaps");
        return size;
    }

    private static String forever(NodeContext op) {
        return op.index(Long.MAX_VALUE);
    }

    /** The entries for the layer's outputs, in their order. */
    private static List<XmlElement> outputs(XmlElement ports) {
        return ports.all("output")
                .filter(port -> outer(port) >= 0)
                .sorted(Comparator.comparingInt(ControlFlowRules::outer))
                .toList();
    }

    private static TensorSpec parameter(Network body, String id) {
        return body.ofType("Parameter").stream()
                .filter(layer -> layer.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("its body has no parameter " + id))
                .outputs()
                .get(0);
    }

    private static Value result(Map<String, Value> results, String id) {
        return requireNonNull(results.get(id), "its body has no result " + id);
    }

    private static boolean isSliced(XmlElement port) {
        return !port.get("axis").isEmpty();
    }

    private static long axis(XmlElement port) {
        return port.integer("axis", 0);
    }

    private static int outer(XmlElement port) {
        return Math.toIntExact(port.integer("external_port_id", -1));
    }

    private static String inner(XmlElement port) {
        return port.get("internal_layer_id");
    }
}
