package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.internal.format.RuleTable;
import java.util.List;

/**
 * TensorFlow 2's tensor lists and TensorFlow 1's TensorArrays. A TensorArray's contents are passed along its {@code
 * flow} edge, which is the last input of each of its operators. Its {@code handle} carries only the {@code
 * dynamic_size} flag.
 */
final class TensorListRules {
    private TensorListRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add("TensorListReserve", c -> TensorList.reserved(c, c.input(1), element(c, c.input(0))));
        rules.add("EmptyTensorList", c -> TensorList.reserved(c, Value.integer(0), element(c, c.input(0))));
        rules.add("TensorListFromTensor", c -> TensorList.of(c, c.raw(0)));
        rules.add(
                "TensorListScatter TensorListScatterV2",
                c -> scatter(c, c.raw(0), c.inputCount() > 3 ? c.input(3) : Value.integer(0)));
        rules.add("TensorListSplit", c -> split(c, c.input(0)));
        rules.add("TensorListLength", c -> c.list(0).size(c));
        rules.add("TensorListGetItem", c -> c.list(0).get(c, c.input(1)));
        rules.add("TensorListSetItem", c -> write(c, c.list(0), c.attributes().flag("resize_if_index_out_of_bounds")));
        rules.add("TensorListPushBack", c -> c.list(0).inserted(c, Value.ABSENT, c.input(1)));
        rules.addMultiOutput(
                "TensorListPopBack",
                c -> List.of(c.list(0).erased(c, Value.integer(-1)), c.list(0).get(c, Value.integer(-1))));
        rules.add("TensorListStack", c -> c.list(0).stack(c));
        rules.add("TensorListGather", c -> gather(c, c.list(0)));
        rules.add("TensorListConcat TensorListConcatV2", c -> c.list(0).concat(c));

        rules.addMultiOutput("TensorArrayV3", TensorListRules::array);
        rules.add("TensorArrayScatterV3", c -> {
            c.refuseIf(!c.source(3).is("TensorArrayV3"), "an array that was written before");
            return scatter(c, c.raw(2), c.list(3).size(c));
        });
        rules.add("TensorArraySplitV3", c -> split(c, c.input(1)));
        rules.add("TensorArraySizeV3", c -> c.list(1).size(c));
        rules.add("TensorArrayReadV3", c -> c.list(2).get(c, c.input(1)));
        rules.add("TensorArrayWriteV3", c -> write(c, c.list(3), !c.input(0).isConstant() || c.constant(0) != 0));
        rules.add("TensorArrayGatherV3", c -> gather(c, c.list(2)));
        rules.add("TensorArrayConcatV3", c -> c.list(1).concat(c));
    }

    /**
     * A placeholder with the type and shape of a list's elements. A scalar {@code element_shape} means an unknown rank.
     */
    private static Value element(NodeContext c, Value shape) {
        boolean known = shape.isShapeLike() && shape.rank() == 1;
        return Value.named("", c.attributes().type("element_dtype"), known ? shape.lengths() : null);
    }

    private static List<Operand> array(NodeContext c) {
        long[] shape = c.attributes()
                .shape("element_shape")
                .filter(given -> !given.getUnknownRank())
                .map(given -> given.getDimList().stream()
                        .mapToLong(dim -> Math.max(dim.getSize(), Value.DYNAMIC))
                        .toArray())
                .orElse(null);
        return List.of(
                Value.integer(c.attributes().flag("dynamic_size") ? 1 : 0),
                TensorList.reserved(
                        c, c.input(0), Value.named("", c.attributes().type("dtype"), shape)));
    }

    private static TensorList write(NodeContext c, TensorList list, boolean grows) {
        return grows ? list.setOrAppend(c, c.input(1), c.input(2)) : list.set(c, c.input(1), c.input(2));
    }

    private static Value gather(NodeContext c, TensorList list) {
        Value all = list.stack(c);
        return coversAll(c, all) ? all : c.gather(all, c.input(1), 0);
    }

    /** A list of at least {@code size} elements, with the rows at the indices that are the node's second input. */
    private static TensorList scatter(NodeContext c, Value rows, Value size) {
        long wanted = size.withRank(0).lengths()[0];
        if (coversAll(c, rows) && (wanted == rows.length(0) || (size.isConstant() && wanted <= 0))) {
            return TensorList.of(c, rows);
        }
        Value indices = c.input(1);
        Value count = c.map("Max", size, c.apply("Add", c.reduce("ReduceMax", indices, false, 0), 1));
        Value shape = c.vector(count, c.slice(c.shape(rows), 0, Value.integer(1), Value.integer(Long.MAX_VALUE)));
        Value zeros = c.expand(Value.scalar(rows.type(), 0), shape);
        return TensorList.of(
                c, c.node("ScatterND", zeros, c.unsqueeze(indices, 1), rows).value());
    }

    /** Whether the node's indices are known to be {@code 0, 1, ...} for all the rows of a tensor. */
    private static boolean coversAll(NodeContext c, Value rows) {
        NodeContext range = c.source(1);
        return rows.hasRank()
                && rows.length(0) != Value.DYNAMIC
                && range.is("Range")
                && ShapeRules.countsFromZero(range)
                && c.input(1).length(0) == rows.length(0);
    }

    private static TensorList split(NodeContext c, Value x) {
        String sequence = c.emitter()
                .builder()
                .add(
                        "SplitToSequence",
                        c.emitter().name(c.cast(x, TensorList.storage(x.type()))),
                        c.emitter().name(c.input(2)));
        long[] shape = x.shape();
        shape[0] = Value.DYNAMIC;
        return new TensorList(
                sequence,
                OperandType.of(OperandType.Kind.LIST, c.input(2).length(0), Value.named("", x.type(), shape)),
                null);
    }
}
