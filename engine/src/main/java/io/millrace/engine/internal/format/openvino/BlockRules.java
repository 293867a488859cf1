package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
import io.millrace.engine.internal.graph.Permutations;

/** Layers that move blocks of elements between the batch, channel and spatial axes. */
final class BlockRules {
    private BlockRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("BatchToSpace", BlockRules::batchToSpace);
        rules.add("DepthToSpace", c -> c.node("DepthToSpace", picture(c))
                .with("blocksize", c.integer("block_size", 1))
                .with("mode", blocksFirst(c) ? "DCR" : "CRD")
                .output());
        rules.add(
                "ShuffleChannels",
                c -> shuffled(c, c.input(0), c.axis(0, c.integer("axis", 1)), c.integer("group", 1)));
        rules.add("SpaceToBatch", BlockRules::spaceToBatch);
        rules.add("SpaceToDepth", c -> {
            long size = c.integer("block_size", 1);
            String deep =
                    c.node("SpaceToDepth", picture(c)).with("blocksize", size).output();
            return blocksFirst(c) ? deep : shuffled(c, deep, 1, size * size);
        });
    }

    private static String picture(NodeContext c) {
        c.refuseIf(c.rank(0) != 4, "a rank other than 4");
        return c.input(0);
    }

    private static boolean blocksFirst(NodeContext c) {
        return c.choice("mode", "blocks_first", "depth_first").equals("blocks_first");
    }

    /** Channel shuffle: splits an axis into groups, and interleaves them. */
    private static String shuffled(NodeContext c, String x, int axis, long groups) {
        String shape = c.add("Shape", x);
        String grouped = c.add(
                "Reshape",
                x,
                c.concat(0, c.slice(shape, 0, 0, axis), c.ints(groups, -1), c.slice(shape, 0, axis + 1L, c.rank(0))));
        return c.add("Reshape", c.transpose(grouped, Permutations.moving(c.rank(0) + 1, axis + 1, axis)), shape);
    }

    /** One axis at a time, from the last, so that the first axis's block varies slowest in the new batch. */
    private static String spaceToBatch(NodeContext c) {
        long[] blocks = c.constant(1).longs();
        int rank = c.rank(0);
        String x = c.add("Pad", c.input(0), c.concat(0, c.vector(2), c.vector(3)));
        for (int axis = rank - 1; axis > 0; axis--) {
            if (blocks[axis] != 1) {
                String shape = c.add("Shape", x);
                String rest = c.slice(shape, 0, axis + 1L, rank);
                String length = c.add("Div", c.lengthOf(x, axis), c.ints(blocks[axis]));
                String split = c.add(
                        "Reshape", x, c.concat(0, c.slice(shape, 0, 0, axis), length, c.ints(blocks[axis]), rest));
                x = c.add(
                        "Reshape",
                        c.transpose(split, Permutations.moving(rank + 1, axis + 1, 0)),
                        c.concat(0, c.ints(-1), c.slice(shape, 0, 1, axis), length, rest));
            }
        }
        return x;
    }

    private static String batchToSpace(NodeContext c) {
        long[] blocks = c.constant(1).longs();
        int rank = c.rank(0);
        String x = c.input(0);
        for (int axis = 1; axis < rank; axis++) {
            if (blocks[axis] != 1) {
                String shape = c.add("Shape", x);
                String split = c.add("Reshape", x, c.concat(0, c.ints(blocks[axis], -1), c.slice(shape, 0, 1, rank)));
                String length = c.add("Mul", c.lengthOf(x, axis), c.ints(blocks[axis]));
                x = c.add(
                        "Reshape",
                        c.transpose(split, Permutations.moving(rank + 1, 0, axis + 1)),
                        c.concat(
                                0, c.ints(-1), c.slice(shape, 0, 1, axis), length, c.slice(shape, 0, axis + 1L, rank)));
            }
        }
        return c.add("Pad", x, c.add("Neg", c.concat(0, c.vector(2), c.vector(3))));
    }
}
