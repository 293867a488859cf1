package io.millrace.engine.internal.pass.integer;

import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.pass.match.Activation;
import io.millrace.engine.internal.pass.match.ChannelAffine;
import io.millrace.engine.internal.pass.match.GraphIndex;
import io.millrace.engine.tensor.DataType;
import java.util.Optional;

/**
 * The nodes that take a float value to bytes, where nothing else needs that value.
 *
 * @param node the {@code QuantizeLinear} at their end
 * @param toLevels from the value to its byte, before rounding
 * @param lowest the least byte that a {@code Relu} or {@code Clip} on the way lets through
 */
record Quantiser(Node node, ChannelAffine toLevels, int lowest, int highest) {
    static Optional<Quantiser> of(String value, GraphIndex index) {
        return index.soleConsumer(value).flatMap(node -> switch (node.op()) {
            case "QuantizeLinear" ->
                linear(node, index)
                        .filter(levels -> node.input(0).equals(value))
                        .map(levels ->
                                new Quantiser(node, ChannelAffine.of(1 / levels.scale(0), levels.root(0)), 0, 255));
            case "Relu" -> of(node.output(), index).flatMap(rest -> rest.after(0, Double.POSITIVE_INFINITY));
            case "Clip" ->
                Activation.of(node, index).flatMap(clip -> of(node.output(), index)
                        .flatMap(rest -> rest.after(clip.first(), clip.second())));
            default ->
                ChannelAffine.of(node, value, index)
                        .filter(ChannelAffine::isIncreasing)
                        .flatMap(map -> of(node.output(), index)
                                .map(rest ->
                                        new Quantiser(rest.node, map.then(rest.toLevels), rest.lowest, rest.highest)));
        });
    }

    /** What the bytes of a {@code QuantizeLinear} or {@code DequantizeLinear} stand for, if they are unsigned and all alike. */
    static Optional<ChannelAffine> linear(Node node, GraphIndex index) {
        return scalar(node.input(1), DataType.FLOAT32, index)
                .filter(scale -> scale > 0 && Double.isFinite(scale))
                .flatMap(scale -> scalar(node.input(2), DataType.UINT8, index)
                        .map(zeroPoint -> ChannelAffine.of(scale, -zeroPoint * scale)));
    }

    static Optional<Double> scalar(String value, DataType type, GraphIndex index) {
        return index.constant(value)
                .filter(tensor -> tensor.type() == type && tensor.count() == 1)
                .map(tensor -> tensor.getDouble(0));
    }

    /** The byte that is nearest to what zero becomes. */
    int zeroPoint() {
        return Quantised.nearestByte(toLevels.offset(0));
    }

    /** Rounding keeps order, so a clamp before it is a clamp of the bytes. Empty if the channels would need different ones. */
    private Optional<Quantiser> after(double low, double high) {
        return toLevels.all(c -> level(c, low) == level(0, low) && level(c, high) == level(0, high))
                ? Optional.of(new Quantiser(node, toLevels, level(0, low), level(0, high)))
                : Optional.empty();
    }

    private int level(int channel, double value) {
        return Math.max(lowest, Math.min(highest, Quantised.nearestByte(toLevels.apply(channel, value))));
    }
}
