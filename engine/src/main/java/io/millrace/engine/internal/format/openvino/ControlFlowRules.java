package io.millrace.engine.internal.format.openvino;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * {@code If}, {@code Loop} and {@code TensorIterator}. A port map connects such a layer's ports to the {@code
 * Parameter} and {@code Result} layers of its body.
 */
final class ControlFlowRules {
    private ControlFlowRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.addMultiOutput("If", ControlFlowRules::conditional);
        rules.addMultiOutput("Loop", c -> {
            String trips = c.single(0, DataType.INT64);
            String endless = c.add("Less", trips, c.index(0));
            return loop(c, c.add("Where", endless, unlimited(c), trips), c.single(1, DataType.BOOL));
        });
        rules.addMultiOutput("TensorIterator", c -> {
            c.refuseIf(
                    c.layer().xml().child("port_map").all("input").noneMatch(ControlFlowRules::isSliced),
                    "no sliced input");
            return loop(c, unlimited(c), c.graph().scalar(DataType.BOOL, 1));
        });
    }

    private static List<String> conditional(NodeContext c) {
        if (c.isConstant(0)) {
            return branch(c, c.constant(0).getLong(0) == 0 ? "else" : "then", c.graph());
        }
        GraphBuilder.Draft node = c.node("If", c.input(0, DataType.BOOL));
        for (String side : List.of("then", "else")) {
            GraphBuilder branch = c.graph().subgraph();
            branch(c, side, branch).forEach(branch::output);
            node.with(side + "_branch", branch.build());
        }
        return node.outputs(c.outputs().size());
    }

    private static List<String> branch(NodeContext c, String side, GraphBuilder graph) {
        XmlElement ports = c.layer().xml().child(side + "_port_map");
        Map<String, Value> parameters = new HashMap<>();
        ports.all("input").forEach(port -> parameters.put(inner(port), c.value(outer(port))));
        Network body = Network.of(c.layer().xml().child(side + "_body"));
        Map<String, Value> results = c.importer().translate(body, graph, parameters);
        return outputs(ports).stream()
                .map(port -> result(results, inner(port)).name())
                .toList();
    }

    private static List<String> loop(NodeContext c, String maxTrips, String condition) {
        XmlElement ports = c.layer().xml().child("port_map");
        Network network = Network.of(c.layer().xml().child("body"));
        Map<String, String> backEdges = new HashMap<>();
        c.layer()
                .xml()
                .child("back_edges")
                .all("edge")
                .forEach(edge -> backEdges.put(edge.get("to-layer"), edge.get("from-layer")));

        GraphBuilder body = c.graph().subgraph();
        String iteration = body.input(TensorSpec.of(body.freshName("turn"), DataType.INT64));
        String keepGoing = body.input(TensorSpec.of(body.freshName("going"), DataType.BOOL));
        List<String> operands = new ArrayList<>(List.of(maxTrips, condition));
        List<String> carried = new ArrayList<>();
        Map<String, Value> parameters = new HashMap<>();
        for (XmlElement port : ports.all("input").toList()) {
            TensorSpec declared = parameter(network, inner(port));
            if (outer(port) < 0) {
                parameters.putIfAbsent(
                        inner(port),
                        Value.of(
                                body.add("Reshape", iteration, body.ints(declared.shape())),
                                declared,
                                Value.Kind.SHAPED));
                continue;
            }
            Value outside = c.value(outer(port));
            Value.Kind kind = outside.kind() == Value.Kind.CONSTANT ? Value.Kind.SHAPED : outside.kind();
            if (isSliced(port)) {
                String parts = c.add("Div", c.lengthOf(outside.name(), axis(port)), c.ints(partSize(c, port)));
                operands.set(0, c.add("Min", operands.get(0), c.reshape(parts)));
                parameters.put(inner(port), Value.of(part(c, body, port, iteration), declared, kind));
            } else if (backEdges.containsKey(inner(port))) {
                operands.add(outside.name());
                carried.add(backEdges.get(inner(port)));
                String name = body.input(new TensorSpec(
                        body.freshName(declared.name()), outside.spec().type(), null));
                parameters.put(inner(port), Value.of(name, declared, kind));
            } else {
                parameters.put(inner(port), outside);
            }
        }

        Map<String, Value> results = c.importer().translate(network, body, parameters);
        body.output(ports.all("output")
                .filter(port -> port.get("purpose").equals("execution_condition"))
                .findFirst()
                .map(port -> body.add("Reshape", result(results, inner(port)).name(), body.ints()))
                .orElse(keepGoing));
        carried.forEach(id -> body.output(result(results, id).name()));
        List<XmlElement> scanOutputs = outputs(ports).stream()
                .filter(port -> isSliced(port) || !carried.contains(inner(port)))
                .toList();
        scanOutputs.forEach(port -> body.output(result(results, inner(port)).name()));
        List<String> made =
                c.node("Loop", operands).with("body", body.build()).outputs(carried.size() + scanOutputs.size());
        return outputs(ports).stream()
                .map(port -> scanOutputs.contains(port)
                        ? unstacked(
                                c,
                                port,
                                made.get(carried.size() + scanOutputs.indexOf(port)),
                                result(results, inner(port)))
                        : made.get(carried.indexOf(inner(port))))
                .toList();
    }

    /** The slice of a sliced input for one iteration. */
    private static String part(NodeContext c, GraphBuilder body, XmlElement port, String iteration) {
        long length = c.shape(outer(port))[c.axis(outer(port), axis(port))];
        boolean forward = port.integer("stride", 1) > 0;
        long low = forward ? port.integer("start", 0) : port.integer("end", 0);
        long high = forward ? port.integer("end", -1) : port.integer("start", -1);
        c.refuseIf(low != 0 || (high != -1 && (length < 0 || high < length - 1)), "slices of a part of an input");
        String whole = c.input(outer(port));
        String size = body.ints(partSize(c, port));
        String done = body.add("Mul", iteration, size);
        String from = forward ? done : body.add("Sub", body.add("Sub", c.lengthOf(whole, axis(port)), size), done);
        return body.add("Slice", whole, from, body.add("Add", from, size), body.ints(axis(port)));
    }

    /**
     * Turns a scan output, which stacks all iterations, into a port's value: the last iteration, or all of them
     * concatenated along the port's axis.
     */
    private static String unstacked(NodeContext c, XmlElement port, String stack, Value result) {
        if (!isSliced(port)) {
            return c.add("Gather", stack, c.index(-1));
        }
        int rank = result.spec().rank();
        int axis = (int) Math.floorMod(axis(port), (long) rank);
        String ordered = port.integer("stride", 1) > 0 ? stack : c.reversed(stack, 0);
        String shape = c.add("Shape", stack);
        return c.add(
                "Reshape",
                c.transpose(ordered, Permutations.moving(rank + 1, 0, axis)),
                c.concat(0, c.slice(shape, 0, 1, axis + 1L), c.ints(-1), c.slice(shape, 0, axis + 2L, rank + 1L)));
    }

    private static long partSize(NodeContext c, XmlElement port) {
        long size = port.integer("part_size", 1);
        c.refuseIf(size < 1 || Math.abs(port.integer("stride", 1)) != size, "slices that overlap or leave gaps");
        return size;
    }

    private static String unlimited(NodeContext c) {
        return c.index(Long.MAX_VALUE);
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
