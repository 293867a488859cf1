package io.millrace.engine.internal.pass.match;

import java.util.Optional;

/**
 * One or more nodes in a row that scale and shift channels, where nothing else reads the values between them.
 *
 * @param source the value that the first one reads
 */
public record AffineChain(String source, ChannelAffine map) {
    /** The longest chain that produces a value. */
    public static Optional<AffineChain> endingAt(String value, GraphIndex index) {
        return index.producer(value).flatMap(node -> node.inputs().stream()
                .filter(input -> index.constant(input).isEmpty())
                .findFirst()
                .flatMap(input -> ChannelAffine.of(node, input, index).map(last -> index.soleConsumer(input)
                        .flatMap(only -> endingAt(input, index))
                        .map(before -> new AffineChain(before.source, before.map.then(last)))
                        .orElseGet(() -> new AffineChain(input, last)))));
    }
}
