package io.millrace.engine.internal.runtime;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of processor for which the runtime has different float kernels. */
public enum Processor {
    /** Convolutions work on blocks of 8 channels (NCHWc). */
    AVX2,
    /** The blocks have 16 channels. It multiplies twice as fast, but moves memory no faster. */
    AVX512,
    /** AMD's Zen 4 has the blocks of AVX-512, but multiplies each in two halves, at the rate of AVX2. */
    ZEN4,
    /** Convolutions work on NCHW. */
    OTHER;

    private static @Nullable Processor current;
    private static @Nullable Boolean saturates;

    /** The kind that the runtime takes this machine for. */
    public static synchronized Processor current() {
        if (current == null) {
            boolean x86 = Set.of("amd64", "x86_64").contains(System.getProperty("os.arch"));
            current = !x86 ? OTHER : channelBlock() != 16 ? AVX2 : isFamily25() ? ZEN4 : AVX512;
        }
        return current;
    }

    /** That family is Zen 3, which lacks AVX-512, and Zen 4. Only Linux is asked. */
    private static boolean isFamily25() {
        try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
            return lines.anyMatch(line -> line.matches("cpu family\\s*: 25"));
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether the runtime's kernel for unsigned times signed bytes saturates here, as it does on x86 without VNNI. */
    static synchronized boolean saturatesOnBytes() {
        if (saturates == null) {
            int size = 16;
            GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
            String x = graph.input(TensorSpec.of("x", DataType.UINT8, size, size));
            String weights = graph.input(TensorSpec.of("weights", DataType.INT8, size, size));
            graph.output(graph.add("MatMulInteger", x, weights), TensorSpec.unknown("y"));
            Map<String, Tensor> largest =
                    Map.of(x, square(DataType.UINT8, size, 255), weights, square(DataType.INT8, size, 127));
            saturates = evaluate(graph, largest).getLong(0) != size * 255L * 127;
        }
        return saturates;
    }

    private static Tensor square(DataType type, int size, long value) {
        return Tensor.of(
                        LongStream.generate(() -> value)
                                .limit((long) size * size)
                                .toArray(),
                        size,
                        size)
                .cast(type);
    }

    private static Tensor evaluate(GraphBuilder graph, Map<String, Tensor> inputs) {
        return Probe.evaluate(graph.build(), inputs, List.of("y"))
                .values()
                .iterator()
                .next();
    }

    /** The runtime pads four channels to a whole block when it reorders them. */
    private static int channelBlock() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, 4, 1, 1));
        graph.output(graph.add("com.microsoft.nchwc:ReorderInput", x), TensorSpec.unknown("y"));
        return evaluate(graph, Map.of(x, Tensor.zeros(DataType.FLOAT32, 1, 4, 1, 1)))
                .length(1);
    }
}
