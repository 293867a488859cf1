package io.millrace.engine.internal.format.tfjs;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.format.StridedSlice;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.graph.Permutations;
import io.millrace.engine.tensor.TensorSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Slicing, gathering and scattering. */
final class IndexingRules {
    private IndexingRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add("Slice", IndexingRules::slice);
        rules.add("StridedSlice", IndexingRules::stridedSlice);
        rules.add("ReverseV2", c -> {
            long[] axes = c.constants(1);
            Value back = repeated(-1, axes.length);
            return axes.length == 0
                    ? c.input(0)
                    : c.slice(c.input(0), back, repeated(Long.MIN_VALUE, axes.length), back, axes);
        });
        rules.add("Gather", c -> c.gather(c.input(0), c.input(1), 0));
        rules.add("GatherV2", IndexingRules::gather);
        rules.add("GatherNd", c -> c.node("GatherND", c.input(0), c.input(1)).value());
        rules.add("Where", c -> c.node("NonZero", c.input(0))
                .value()
                .withShape(c.input(0).rank(), Value.DYNAMIC)
                .transposed(1, 0));
        rules.add("ScatterNd", c -> c.node(
                        "ScatterND", c.expand(Value.scalar(c.input(1).type(), 0), c.input(2)), c.input(0), c.input(1))
                .with("reduction", "add")
                .value());
        rules.add("TensorScatterUpdate", c -> c.node("ScatterND", c.input(0), c.input(1), c.input(2))
                .value());
        rules.add("SparseToDense", IndexingRules::sparseToDense);
        rules.add("MatrixBandPart", IndexingRules::band);
    }

    private static Value repeated(long value, int count) {
        return Value.ints(LongStream.generate(() -> value).limit(count).toArray());
    }

    /** A size of -1 reaches to the end. */
    private static Value slice(NodeContext c) {
        Value x = c.input(0);
        long[] begins = c.input(1).withShape(x.rank()).elements().longs();
        long[] sizes = c.input(2).withShape(x.rank()).elements().longs();
        long[] axes = IntStream.range(0, x.rank())
                .filter(i -> begins[i] != 0 || (sizes[i] != -1 && sizes[i] != x.length(i)))
                .asLongStream()
                .toArray();
        if (axes.length == 0) {
            return x;
        }
        Value begin = c.pick(c.input(1), axes);
        Value size = c.pick(c.input(2), axes);
        Value end = c.select(c.apply("Less", size, 0), Value.integer(Long.MAX_VALUE), c.map("Add", begin, size));
        return c.slice(x, begin, end, repeated(1, axes.length), axes)
                .withShape(c.input(2).withShape(x.rank()).lengths());
    }

    /**
     * Lets {@link StridedSlice} build its nodes in a scratch graph, and replays them here, so that no transpose is
     * needed.
     */
    private static Value stridedSlice(NodeContext c) {
        Attributes masks = c.attributes();
        GraphBuilder aside = new GraphBuilder(Opsets.IMPORTED);
        String result = new StridedSlice(
                        LongStream.of(c.constants(3)).boxed().toList(),
                        masks.integer("begin_mask", 0),
                        masks.integer("end_mask", 0),
                        masks.integer("ellipsis_mask", 0),
                        masks.integer("new_axis_mask", 0),
                        masks.integer("shrink_axis_mask", 0))
                .apply(aside, "x", "begin", "end");
        aside.output(result, TensorSpec.unknown(result));
        Graph recipe = aside.build();
        Map<String, Value> values = new HashMap<>(Map.of("x", c.raw(0), "begin", c.input(1), "end", c.input(2)));
        recipe.constants().forEach((name, tensor) -> values.put(name, Value.of(tensor)));
        for (Node node : recipe.nodes()) {
            List<Value> in = node.inputs().stream()
                    .map(name -> requireNonNull(values.get(name)))
                    .toList();
            values.put(node.output(), repeat(c, node.op(), in));
        }
        return requireNonNull(values.get(result));
    }

    private static Value repeat(TensorOps g, String op, List<Value> in) {
        Value x = in.get(0);
        return switch (op) {
            case "Slice" ->
                g.slice(x, in.get(1), in.get(2), in.get(4), in.get(3).constant().longs());
            case "Squeeze" -> g.squeeze(x, in.get(1).constant().longs());
            case "Unsqueeze" -> {
                long[] axes = in.get(1).constant().longs();
                int rank = x.rank() + axes.length;
                yield LongStream.of(axes)
                        .map(axis -> axis < 0 ? axis + rank : axis)
                        .sorted()
                        .boxed()
                        .reduce(x, g::unsqueeze, (a, b) -> b);
            }
            default -> g.emitter().node(op, in).value();
        };
    }

    private static Value gather(NodeContext c) {
        Value x = c.input(0);
        Value indices = c.input(1);
        long given = c.attributes().integer("batch_dims", 0);
        if (given == 0) {
            return c.gather(x, indices, c.constant(2));
        }
        int batch = Math.toIntExact(given < 0 ? given + indices.rank() : given);
        int axis = x.axis(c.constant(2));
        // GatherND takes the axis just after the batch axes, and leaves the indices' own axes there.
        Value near = x.transposed(Permutations.moving(x.rank(), axis, batch));
        Value y = c.node("GatherND", near, c.unsqueeze(indices, -1))
                .with("batch_dims", batch)
                .value();
        return y.transposed(Permutations.moving(y.rank(), batch, axis, indices.rank() - batch));
    }

    private static Value sparseToDense(NodeContext c) {
        Value dense = c.expand(c.cast(c.input(3), c.input(2).type()), c.input(1));
        Value indices = c.input(0).rank() == 2 ? c.input(0) : c.reshape(c.input(0), Value.ints(-1, 1));
        if (indices.length(0) == 0) {
            return dense;
        }
        return c.node("ScatterND", dense, indices, c.expand(c.input(2), c.flat(c.length(indices, 0))))
                .value();
    }

    /** A negative number of diagonals keeps the whole triangle. */
    private static Value band(NodeContext c) {
        Value x = c.input(0);
        Value y = c.constant(1) < 0
                ? x
                : c.node("Trilu", x, Value.integer(-c.constant(1))).value();
        return c.constant(2) < 0
                ? y
                : c.node("Trilu", y, c.input(2)).with("upper", 0).value();
    }
}
