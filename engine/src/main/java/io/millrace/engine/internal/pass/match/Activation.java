package io.millrace.engine.internal.pass.match;

import io.millrace.engine.internal.graph.Node;
import java.util.Optional;

/** An activation that the runtime fuses into a convolution just before it, but cannot run on blocked channels by itself. */
public record Activation(String op, float first, float second) {
    public static Optional<Activation> of(Node node, GraphIndex index) {
        return switch (node.op()) {
            case "LeakyRelu" -> Optional.of(new Activation(node.op(), node.real("alpha", 0.01f), 0));
            case "Clip" ->
                bound(node, 1, "min", -Float.MAX_VALUE, index)
                        .flatMap(low -> bound(node, 2, "max", Float.MAX_VALUE, index)
                                .map(high -> new Activation(node.op(), low, high)));
            default -> Optional.empty();
        };
    }

    /** As {@code FusedConv} takes them. */
    public float[] parameters() {
        return op.equals("Clip") ? new float[] {first, second} : new float[] {first};
    }

    private static Optional<Float> bound(Node clip, int input, String attribute, float none, GraphIndex index) {
        return clip.input(input).isEmpty()
                ? Optional.of(clip.real(attribute, none))
                : index.constant(clip.input(input)).map(bound -> (float) bound.getDouble(0));
    }
}
