package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.graph.Permutations;

/** Layers that move blocks of elements between the batch, channel and spatial axes. */
final class BlockRules {
    private BlockRules() {}

    static void addTo(Rules rules) {
        rules.one("BatchToSpace", BlockRules::batchToSpace);
        rules.one("DepthToSpace", op -> op.node("DepthToSpace", picture(op))
                .with("blocksize", op.integer("block_size", 1))
                .with("mode", blocksFirst(op) ? "DCR" : "CRD")
                .output());
        rules.one(
                "ShuffleChannels",
                op -> shuffled(op, op.in(0), op.axis(0, op.integer("axis", 1)), op.integer("group", 1)));
        rules.one("SpaceToBatch", BlockRules::spaceToBatch);
        rules.one("SpaceToDepth", op -> {
            long size = op.integer("block_size", 1);
            String deep =
                    op.node("SpaceToDepth", picture(op)).with("blocksize", size).output();
            return blocksFirst(op) ? deep : shuffled(op, deep, 1, size * size);
        });
    }

    private static String picture(NodeContext op) {
        op.refuseIf(op.rank(0) != 4, "a rank other than 4");
        return op.in(0);
    }

    private static boolean blocksFirst(NodeContext op) {
        return op.choice("mode", "blocks_first", "depth_first").equals("blocks_first");
    }

    /** Deals an axis's groups out in turn. */
    private static String shuffled(NodeContext op, String x, int axis, long groups) {
        String shape = op.add("Shape", x);
        String grouped = op.add(
                "Reshape",
                x,
                op.concat(
                        0,
                        op.slice(shape, 0, 0, axis),
                        op.ints(groups, -1),
                        op.slice(shape, 0, axis + 1L, op.rank(0))));
        return op.add("Reshape", op.transpose(grouped, Permutations.moving(op.rank(0) + 1, axis + 1, axis)), shape);
    }

    /** One axis at a time, from the last, so that the first axis's block varies slowest in the new batch. */
    private static String spaceToBatch(NodeContext op) {
        long[] blocks = op.constant(1).longs();
        int rank = op.rank(0);
        String x = op.add("Pad", op.in(0), op.concat(0, op.vector(2), op.vector(3)));
        for (int axis = rank - 1; axis > 0; axis--) {
            if (blocks[axis] != 1) {
                String shape = op.add("Shape", x);
                String rest = op.slice(shape, 0, axis + 1L, rank);
                String length = op.add("Div", op.lengthOf(x, axis), op.ints(blocks[axis]));
                String split = op.add(
                        "Reshape", x, op.concat(0, op.slice(shape, 0, 0, axis), length, op.ints(blocks[axis]), rest));
                x = op.add(
                        "Reshape",
                        op.transpose(split, Permutations.moving(rank + 1, axis + 1, 0)),
                        op.concat(0, op.ints(-1), op.slice(shape, 0, 1, axis), length, rest));
            }
        }
        return x;
    }

    private static String batchToSpace(NodeContext op) {
        long[] blocks = op.constant(1).longs();
        int rank = op.rank(0);
        String x = op.in(0);
        for (int axis = 1; axis < rank; axis++) {
            if (blocks[axis] != 1) {
                String shape = op.add("Shape", x);
                String split =
                        op.add("Reshape", x, op.concat(0, op.ints(blocks[axis], -1), op.slice(shape, 0, 1, rank)));
                String length = op.add("Mul", op.lengthOf(x, axis), op.ints(blocks[axis]));
                x = op.add(
                        "Reshape",
                        op.transpose(split, Permutations.moving(rank + 1, 0, axis + 1)),
                        op.concat(
                                0,
                                op.ints(-1),
                                op.slice(shape, 0, 1, axis),
                                length,
                                op.slice(shape, 0, axis + 1L, rank)));
            }
        }
        return op.add("Pad", x, op.add("Neg", op.concat(0, op.vector(2), op.vector(3))));
    }
}
