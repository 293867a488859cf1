package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleTable;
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

    static void addTo(RuleTable<NodeContext, String> rules) {
        rules.add("DFT", c -> transformAll(c, c.input(0), signals(c, c.rank(0) - 1), false));
        rules.add("IDFT", c -> transformAll(c, c.input(0), signals(c, c.rank(0) - 1), true));
        rules.add("RDFT", FourierRules::realDft);
        rules.add("IRDFT", FourierRules::inverseRealDft);
        rules.add("STFT", FourierRules::stft);
    }

    /** Only the first half of the last transformed axis is kept, because the rest is its complex conjugate. */
    private static String realDft(NodeContext c) {
        List<Signal> signals = signals(c, c.rank(0));
        String half = transform(c, c.unsqueeze(c.input(0), -1), signals.get(signals.size() - 1), "onesided");
        return transformAll(c, half, signals.subList(0, signals.size() - 1), false);
    }

    private static String inverseRealDft(NodeContext c) {
        List<Signal> signals = signals(c, c.rank(0) - 1);
        Signal last = signals.get(signals.size() - 1);
        int axis = last.axis();
        long length = last.length() < 0 ? 2 * (c.length(0, axis) - 1) : last.length();
        String others = transformAll(c, c.input(0), signals.subList(0, signals.size() - 1), true);
        String half = fitted(c, others, new Signal(axis, length / 2 + 1));
        String mirrored = c.reversed(c.slice(half, axis, 1, (length + 1) / 2), axis);
        String whole = c.concat(axis, half, c.add("Mul", mirrored, c.graph().floats(1, -1)));
        return c.gather(transform(c, whole, new Signal(axis, -1), "inverse"), c.index(0), -1);
    }

    /** The inputs are the signal, the window, and the frames' length and step. A shorter window is centred. */
    private static String stft(NodeContext c) {
        long spare = c.constant(2).getLong(0) - c.length(1, 0);
        String window = c.add("Pad", c.input(1), c.ints(spare / 2, spare - spare / 2));
        long[] batch = c.rank(0) == 1 ? new long[] {0} : new long[0];
        String signal = c.unsqueeze(c.unsqueeze(c.input(0), batch), -1);
        String spectra = c.add("STFT", signal, c.single(3, DataType.INT64), window, c.single(2, DataType.INT64));
        return c.squeeze(c.flag("transpose_frames", false) ? c.transpose(spectra, 0, 2, 1, 3) : spectra, batch);
    }

    private static List<Signal> signals(NodeContext c, int rank) {
        long[] axes = c.constant(1).longs();
        return IntStream.range(0, axes.length)
                .mapToObj(i -> new Signal(
                        Math.floorMod(axes[i], rank), c.has(2) ? c.constant(2).getLong(i) : -1))
                .toList();
    }

    private static String transformAll(NodeContext c, String x, List<Signal> signals, boolean inverse) {
        String y = x;
        for (Signal signal : signals) {
            y = inverse ? transform(c, y, signal, "inverse") : transform(c, y, signal);
        }
        return y;
    }

    /** The runtime takes the first axis for a batch. */
    private static String transform(NodeContext c, String x, Signal signal, String... flags) {
        GraphBuilder.Draft node = c.node("DFT", c.unsqueeze(fitted(c, x, signal), 0), "", c.index(signal.axis() + 1L));
        Arrays.stream(flags).forEach(flag -> node.with(flag, true));
        return c.squeeze(node.output(), 0);
    }

    /** Cut, or padded with zeros, to the signal's length. */
    private static String fitted(NodeContext c, String x, Signal signal) {
        if (signal.length() < 0) {
            return x;
        }
        String missing = c.add("Sub", c.ints(signal.length()), c.lengthOf(x, signal.axis()));
        return c.add("Pad", x, c.concat(0, c.ints(0), missing), "", c.ints(signal.axis()));
    }
}
