package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Fourier transforms. A complex tensor has a last axis of its own for the real and the imaginary part. */
final class FourierRules {
    /** One of the axes that a layer transforms, with the signal's length along it, or -1 for the input's own. */
    private record Signal(int axis, long length) {}

    private FourierRules() {}

    static void addTo(Rules rules) {
        rules.one("DFT", op -> transformAll(op, op.in(0), signals(op, op.rank(0) - 1), false));
        rules.one("IDFT", op -> transformAll(op, op.in(0), signals(op, op.rank(0) - 1), true));
        rules.one("RDFT", FourierRules::ofReals);
        rules.one("IRDFT", FourierRules::toReals);
        rules.one("STFT", FourierRules::ofFrames);
    }

    /** Along the last of the axes only the first half is kept, since the rest is its mirror image. */
    private static String ofReals(NodeContext op) {
        List<Signal> signals = signals(op, op.rank(0));
        String half = transform(op, op.unsqueeze(op.in(0), -1), signals.get(signals.size() - 1), "onesided");
        return transformAll(op, half, signals.subList(0, signals.size() - 1), false);
    }

    private static String toReals(NodeContext op) {
        List<Signal> signals = signals(op, op.rank(0) - 1);
        Signal last = signals.get(signals.size() - 1);
        int axis = last.axis();
        long length = last.length() < 0 ? 2 * (op.length(0, axis) - 1) : last.length();
        String others = transformAll(op, op.in(0), signals.subList(0, signals.size() - 1), true);
        String half = fitted(op, others, new Signal(axis, length / 2 + 1));
        String mirrored = op.reversed(op.slice(half, axis, 1, (length + 1) / 2), axis);
        String whole = op.concat(axis, half, op.add("Mul", mirrored, op.graph().floats(1, -1)));
        return op.gather(transform(op, whole, new Signal(axis, -1), "inverse"), op.index(0), -1);
    }

    /** The inputs are the signal, the window, and the frames' length and step. A shorter window is centred. */
    private static String ofFrames(NodeContext op) {
        long spare = op.constant(2).getLong(0) - op.length(1, 0);
        String window = op.add("Pad", op.in(1), op.ints(spare / 2, spare - spare / 2));
        long[] batch = op.rank(0) == 1 ? new long[] {0} : new long[0];
        String signal = op.unsqueeze(op.unsqueeze(op.in(0), batch), -1);
        String spectra = op.add("STFT", signal, op.single(3, DataType.INT64), window, op.single(2, DataType.INT64));
        return op.squeeze(op.flag("transpose_frames", false) ? op.transpose(spectra, 0, 2, 1, 3) : spectra, batch);
    }

    private static List<Signal> signals(NodeContext op, int rank) {
        long[] axes = op.constant(1).longs();
        return IntStream.range(0, axes.length)
                .mapToObj(i -> new Signal(
                        Math.floorMod(axes[i], rank), op.has(2) ? op.constant(2).getLong(i) : -1))
                .toList();
    }

    private static String transformAll(NodeContext op, String x, List<Signal> signals, boolean inverse) {
        String y = x;
        for (Signal signal : signals) {
            y = inverse ? transform(op, y, signal, "inverse") : transform(op, y, signal);
        }
        return y;
    }

    /** The runtime takes the first axis for a batch. */
    private static String transform(NodeContext op, String x, Signal signal, String... flags) {
        GraphBuilder.Draft node =
                op.node("DFT", op.unsqueeze(fitted(op, x, signal), 0), "", op.index(signal.axis() + 1L));
        Arrays.stream(flags).forEach(flag -> node.with(flag, true));
        return op.squeeze(node.output(), 0);
    }

    /** Cut, or padded with zeros, to the signal's length. */
    private static String fitted(NodeContext op, String x, Signal signal) {
        if (signal.length() < 0) {
            return x;
        }
        String missing = op.add("Sub", op.ints(signal.length()), op.lengthOf(x, signal.axis()));
        return op.add("Pad", x, op.concat(0, op.ints(0), missing), "", op.ints(signal.axis()));
    }
}
