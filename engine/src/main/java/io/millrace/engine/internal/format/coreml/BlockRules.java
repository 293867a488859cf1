package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.format.RuleTable;
import java.util.Arrays;

/** Operators that crop a picture, or move blocks of its pixels to and from the channels or the batch. */
final class BlockRules {
    private BlockRules() {}

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("crop", c -> crop(c, c.x(), c.integers("crop_height"), c.integers("crop_width")));
        rules.add("depth_to_space", c -> depthToSpace(c, "block_size", "DCR"));
        rules.add("pixel_shuffle", c -> depthToSpace(c, "upscale_factor", "CRD"));
        rules.add("space_to_depth", c -> spaceToDepth(c, c.integer("block_size")));
        rules.add("pixel_unshuffle", BlockRules::unshuffle);
        rules.add("space_to_batch", BlockRules::spaceToBatch);
        rules.add("batch_to_space", BlockRules::batchToSpace);
    }

    private static String crop(NodeContext c, String x, long[] height, long[] width) {
        return c.add("Pad", x, c.ints(-height[0], -width[0], -height[1], -width[1]), "", c.ints(-2, -1));
    }

    private static String depthToSpace(NodeContext c, String key, String mode) {
        return c.node("DepthToSpace", c.x())
                .with("blocksize", c.integer(key))
                .with("mode", mode)
                .output();
    }

    private static String spaceToDepth(NodeContext c, long size) {
        return c.node("SpaceToDepth", c.x()).with("blocksize", size).output();
    }

    /** {@code space_to_depth}, with the output channels regrouped by input channel. */
    private static String unshuffle(NodeContext c) {
        long size = c.integer("downscale_factor");
        String channels = c.add("Gather", c.add("Shape", c.x()), c.index(1));
        String count = c.add("Mul", channels, c.index(size * size));
        String all = c.count(count);
        String order = c.reshape(c.add("Transpose", c.reshape(all, size * size, -1)), -1);
        return c.gather(spaceToDepth(c, size), order, 1);
    }

    /** With the first two axes swapped, this is {@code SpaceToDepth}. */
    private static String spaceToBatch(NodeContext c) {
        long[] pads = c.integers("paddings");
        String padded = c.add("Pad", swapped(c, c.x()), c.ints(0, 0, pads[0], pads[2], 0, 0, pads[1], pads[3]));
        return swapped(
                c,
                c.node("SpaceToDepth", padded).with("blocksize", squareBlock(c)).output());
    }

    private static String batchToSpace(NodeContext c) {
        long[] crops = c.integers("crops");
        String whole = c.node("DepthToSpace", swapped(c, c.x()))
                .with("blocksize", squareBlock(c))
                .output();
        return crop(c, swapped(c, whole), Arrays.copyOfRange(crops, 0, 2), Arrays.copyOfRange(crops, 2, 4));
    }

    private static long squareBlock(NodeContext c) {
        long[] block = c.integers("block_shape");
        c.refuseIf(block[0] != block[1], "a block_shape that is not square");
        return block[0];
    }

    private static String swapped(NodeContext c, String x) {
        return c.transpose(x, 1, 0, 2, 3);
    }
}
