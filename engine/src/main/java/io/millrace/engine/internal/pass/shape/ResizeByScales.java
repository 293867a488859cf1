package io.millrace.engine.internal.pass.shape;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.GraphIndex;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Rewrites a {@code Resize} to static sizes as one by scales, which works for any input size. */
final class ResizeByScales {
    private ResizeByScales() {}

    /** The same node with scales in place of sizes, if each axis grows by a whole factor. */
    static Optional<Consumer<GraphBuilder>> byScales(Node resize, GraphIndex index) {
        if (resize.input(3).isEmpty()) {
            return Optional.empty();
        }
        long[] from = index.spec(resize.input(0)).shape();
        long[] to = index.spec(resize.output()).shape();
        if (from.length == 0
                || from.length != to.length
                || IntStream.range(0, to.length).anyMatch(i -> from[i] < 1 || to[i] < 1 || to[i] % from[i] != 0)) {
            return Optional.empty();
        }
        float[] scales = new float[to.length];
        for (int axis = 0; axis < scales.length; axis++) {
            scales[axis] = (float) to[axis] / from[axis];
        }
        return Optional.of(graph -> graph.add(resize.without("axes")
                .without("keep_aspect_ratio_policy")
                .withInputs(List.of(resize.input(0), resize.input(1), graph.floats(scales)))));
    }
}
