package io.millrace.engine.internal.format.tfjs;

import java.util.List;

/**
 * TensorFlow 2's tensor lists and TensorFlow 1's TensorArrays. An array's contents travel in its flow, which every
 * operator on it takes last; its handle only says whether it may grow.
 */
final class TensorListRules {
    private TensorListRules() {}

    static void addTo(Rules rules) {
        rules.add("TensorListReserve", (g, c) -> TensorList.reserved(g, c.input(1), element(c, c.input(0))));
        rules.add("EmptyTensorList", (g, c) -> TensorList.reserved(g, Value.integer(0), element(c, c.input(0))));
        rules.add("TensorListFromTensor", (g, c) -> TensorList.of(g, c.raw(0)));
        rules.add(
                "TensorListScatter TensorListScatterV2",
                (g, c) -> scatter(g, c, c.raw(0), c.count() > 3 ? c.input(3) : Value.integer(0)));
        rules.add("TensorListSplit", (g, c) -> split(g, c, c.input(0)));
        rules.add("TensorListLength", (g, c) -> c.list(0).size(g));
        rules.add("TensorListGetItem", (g, c) -> c.list(0).get(g, c.input(1)));
        rules.add(
                "TensorListSetItem",
                (g, c) -> write(g, c, c.list(0), c.attributes().flag("resize_if_index_out_of_bounds")));
        rules.add("TensorListPushBack", (g, c) -> c.list(0).inserted(g, Value.ABSENT, c.input(1)));
        rules.addSeveral(
                "TensorListPopBack",
                (g, c) -> List.of(
                        c.list(0).erased(g, Value.integer(-1)), c.list(0).get(g, Value.integer(-1))));
        rules.add("TensorListStack", (g, c) -> c.list(0).stack(g));
        rules.add("TensorListGather", (g, c) -> gather(g, c, c.list(0)));
        rules.add("TensorListConcat TensorListConcatV2", (g, c) -> c.list(0).concat(g));

        rules.addSeveral("TensorArrayV3", TensorListRules::array);
        rules.add("TensorArrayScatterV3", (g, c) -> {
            c.require(c.source(3).is("TensorArrayV3"), "scattering into an array that was written before");
            return scatter(g, c, c.raw(2), c.list(3).size(g));
        });
        rules.add("TensorArraySplitV3", (g, c) -> split(g, c, c.input(1)));
        rules.add("TensorArraySizeV3", (g, c) -> c.list(1).size(g));
        rules.add("TensorArrayReadV3", (g, c) -> c.list(2).get(g, c.input(1)));
        rules.add(
                "TensorArrayWriteV3",
                (g, c) -> write(g, c, c.list(3), !c.input(0).isConstant() || c.constant(0) != 0));
        rules.add("TensorArrayGatherV3", (g, c) -> gather(g, c, c.list(2)));
        rules.add("TensorArrayConcatV3", (g, c) -> c.list(1).concat(g));
    }

    /** A stand-in for a list's elements. A scalar for their shape says that it is not known. */
    private static Value element(NodeContext c, Value shape) {
        boolean known = shape.isShapeLike() && shape.rank() == 1;
        return Value.named("", c.attributes().type("element_dtype"), known ? shape.lengths() : null);
    }

    private static List<Operand> array(TensorOps g, NodeContext c) {
        long[] shape = c.attributes()
                .shape("element_shape")
                .filter(given -> !given.getUnknownRank())
                .map(given -> given.getDimList().stream()
                        .mapToLong(dim -> Math.max(dim.getSize(), Value.FREE))
                        .toArray())
                .orElse(null);
        return List.of(
                Value.integer(c.attributes().flag("dynamic_size") ? 1 : 0),
                TensorList.reserved(g, c.input(0), Value.named("", c.attributes().type("dtype"), shape)));
    }

    private static TensorList write(TensorOps g, NodeContext c, TensorList list, boolean grows) {
        return grows ? list.setOrAppend(g, c.input(1), c.input(2)) : list.set(g, c.input(1), c.input(2));
    }

    private static Value gather(TensorOps g, NodeContext c, TensorList list) {
        Value all = list.stack(g);
        return coversAll(c, all) ? all : g.gather(all, c.input(1), 0);
    }

    /** A list of at least {@code size} elements, with the rows at the indices that are the node's second input. */
    private static TensorList scatter(TensorOps g, NodeContext c, Value rows, Value size) {
        long wanted = size.withRank(0).lengths()[0];
        if (coversAll(c, rows) && (wanted == rows.length(0) || (size.isConstant() && wanted <= 0))) {
            return TensorList.of(g, rows);
        }
        Value indices = c.input(1);
        Value count = g.map("Max", size, g.apply("Add", g.reduce("ReduceMax", indices, false, 0), 1));
        Value shape = g.vector(count, g.slice(g.shape(rows), 0, Value.integer(1), Value.integer(Long.MAX_VALUE)));
        Value zeros = g.expand(Value.scalar(rows.type(), 0), shape);
        return TensorList.of(
                g, g.node("ScatterND", zeros, g.unsqueeze(indices, 1), rows).value());
    }

    /** Whether the node's second input is known to count through all the rows of a tensor. */
    private static boolean coversAll(NodeContext c, Value rows) {
        NodeContext range = c.source(1);
        return rows.hasRank()
                && rows.length(0) != Value.FREE
                && range.is("Range")
                && ShapeRules.countsFromZero(range)
                && c.input(1).length(0) == rows.length(0);
    }

    private static TensorList split(TensorOps g, NodeContext c, Value x) {
        String sequence = g.emitter()
                .builder()
                .add(
                        "SplitToSequence",
                        g.emitter().name(g.cast(x, TensorList.storage(x.type()))),
                        g.emitter().name(c.input(2)));
        long[] shape = x.shape();
        shape[0] = Value.FREE;
        return new TensorList(
                sequence, OperandType.of(OperandType.Kind.LIST, c.input(2).length(0), Value.named("", x.type(), shape)), null);
    }
}
