package io.millrace.engine.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each layer sums 64 products of 1 by 1, and both ones are the highest level of their bytes. A kernel that saturates gives
 * about half. The graphs run as this processor needs them, and also shifted, so that any processor checks the shift.
 */
class UnsignedWeightsTest {
    private static final int SIZE = 64;
    private static final Map<String, Tensor> ONES = Map.of("x", filled(DataType.FLOAT32, 1, SIZE, SIZE));

    @SuppressWarnings("ImmutableEnumChecker")
    enum Form {
        QDQ(layer -> layer.rounded(layer.add("MatMul", layer.dequantised(), layer.weights(layer.weightZero)))),
        QDQ_WITHOUT_ZERO_POINT(layer -> layer.rounded(layer.add("MatMul", layer.dequantised(), layer.weights("")))),
        QDQ_WITH_A_FLOAT_OUTPUT(layer -> layer.add("Gemm", layer.dequantised(), layer.weights(""))),
        QDQ_PER_CHANNEL(layer -> {
            float[] scales = new float[SIZE];
            Arrays.fill(scales, 1 / 127f);
            String weights = layer.add("DequantizeLinear", layer.stored, layer.graph.floats(scales));
            return layer.rounded(layer.add("MatMul", layer.dequantised(), weights));
        }),
        QDQ_OF_FLOAT_WEIGHTS(layer -> {
            String ones = layer.graph.constant(filled(DataType.FLOAT32, 1, SIZE, SIZE));
            String bytes = layer.add("QuantizeLinear", ones, layer.weightScale, layer.weightZero);
            String weights = layer.add("DequantizeLinear", bytes, layer.weightScale, layer.weightZero);
            return layer.rounded(layer.add("MatMul", layer.dequantised(), weights));
        }),
        QLINEAR_MATMUL(layer -> layer.operator("QLinearMatMul", layer.bytes, layer.stored)),
        QLINEAR_CONV(layer -> layer.operator(
                "QLinearConv",
                layer.graph.reshape(layer.bytes, 1, SIZE, 8, 8),
                layer.graph.reshape(layer.stored, SIZE, SIZE, 1, 1))),
        AFTER_A_CONCAT(layer -> {
            String joined = layer.graph
                    .node("com.microsoft:QLinearConcat", layer.scale, layer.zero, layer.bytes, layer.scale, layer.zero)
                    .with("axis", 0)
                    .output();
            return layer.operator("QLinearMatMul", joined, layer.stored);
        }),
        CONTRIB_QDQ(layer -> layer.add(
                "MatMul",
                layer.add("com.microsoft:DequantizeLinear", layer.bytes, layer.scale, layer.zero),
                layer.add("com.microsoft:DequantizeLinear", layer.stored, layer.weightScale))),
        MATMUL_INTEGER(layer -> layer.scaled(layer.add("MatMulInteger", layer.bytes, layer.stored, layer.zero))),
        TRANSPOSED_WEIGHTS(layer -> layer.scaled(
                layer.add("MatMulInteger", layer.bytes, layer.add("Transpose", layer.stored), layer.zero))),
        DYNAMIC(layer -> {
            List<String> dynamic =
                    layer.graph.node("DynamicQuantizeLinear", "x").outputs(3);
            String sums = layer.add("MatMulInteger", dynamic.get(0), layer.stored, dynamic.get(2));
            String scale = layer.add("Mul", dynamic.get(1), layer.weightScale);
            return layer.add("Mul", layer.graph.cast(sums, DataType.FLOAT32), scale);
        }),
        FUSED_DYNAMIC(layer -> layer.add("com.microsoft:DynamicQuantizeMatMul", "x", layer.stored, layer.weightScale)),
        IN_A_BRANCH(layer -> {
            Supplier<Graph> branch = () -> {
                GraphBuilder inner = layer.graph.subgraph();
                inner.output(inner.add("MatMulInteger", layer.bytes, layer.stored, layer.zero));
                return inner.build();
            };
            String sum = layer.graph.node("ReduceMax", "x").with("keepdims", 0).output();
            return layer.scaled(layer.graph
                    .node("If", layer.graph.cast(sum, DataType.BOOL))
                    .with("then_branch", branch.get())
                    .with("else_branch", branch.get())
                    .output());
        });

        private final Function<Layer, String> sums;

        Form(Function<Layer, String> sums) {
            this.sums = sums;
        }
    }

    @ParameterizedTest
    @EnumSource
    void theLargestProductsDoNotSaturate(Form form) {
        for (int opset : new int[] {13, 21}) {
            for (List<DataType> types : List.of(List.of(DataType.UINT8), List.of(DataType.UINT8, DataType.INT8))) {
                GraphBuilder builder = new GraphBuilder(Opsets.of(opset));
                builder.input(TensorSpec.of("x", DataType.FLOAT32, SIZE, SIZE));
                for (DataType type : types) {
                    String sums = form.sums.apply(new Layer(builder, type));
                    builder.output(builder.add("Neg", builder.reshape(sums, -1)), TensorSpec.unknown("of " + type));
                }
                Graph graph = builder.build();
                Map<String, Iterable<Tensor>> deferred = new HashMap<>();
                Graph shifted = UnsignedWeights.apply(graph, deferred, () -> true);

                assertThat(shifted.nodes()).isNotEqualTo(graph.nodes());
                for (Map<String, Tensor> outputs : List.of(Models.run(graph, ONES), run(shifted, deferred))) {
                    assertThat(outputs.values())
                            .as("opset %d, %s", opset, types)
                            .hasSameSizeAs(types)
                            .allSatisfy(
                                    sums -> assertThat(sums.floats()).containsOnly(new float[] {-SIZE}, within(1e-3f)));
                }
            }
        }
    }

    @Test
    void weightsOfSevenBitsKeepTheFastKernels() {
        GraphBuilder builder = new GraphBuilder(Opsets.IMPORTED);
        String x = builder.input(TensorSpec.of("x", DataType.UINT8, SIZE, SIZE));
        builder.output(builder.add("MatMulInteger", x, builder.constant(filled(DataType.INT8, -64, SIZE, SIZE))));
        Graph graph = builder.build();

        assertThat(UnsignedWeights.apply(graph, new HashMap<>(), () -> true)).isEqualTo(graph);
    }

    @Test
    void largeWeightsAreShiftedOnlyAsTheyAreWritten() {
        GraphBuilder builder = new GraphBuilder(Opsets.IMPORTED);
        String x = builder.input(TensorSpec.of("x", DataType.UINT8, 1, 512));
        builder.output(builder.add("MatMulInteger", x, builder.constant(filled(DataType.INT8, 127, 512, 512))));

        assertThat(UnsignedWeights.apply(builder.build(), new HashMap<>(), () -> true)
                        .weightBytes())
                .isEqualTo(1);
    }

    private static Map<String, Tensor> run(Graph graph, Map<String, Iterable<Tensor>> deferred) {
        try (Session session = Session.open(graph, deferred, EngineOptions.DEFAULT, Optional.empty())) {
            return session.run(ONES);
        }
    }

    /** The parts of a layer whose activations are bytes of one type. */
    private static final class Layer {
        final GraphBuilder graph;
        final String scale;
        final String zero;
        final String bytes;
        final String stored;
        final String weightScale;
        final String weightZero;
        final String sumScale;

        Layer(GraphBuilder graph, DataType type) {
            this.graph = graph;
            scale = graph.scalar(1 / 255.0);
            zero = graph.scalar(type, type == DataType.INT8 ? -128 : 0);
            bytes = graph.add("QuantizeLinear", "x", scale, zero);
            stored = graph.constant(filled(DataType.INT8, 127, SIZE, SIZE));
            weightScale = graph.scalar(1 / 127.0);
            weightZero = graph.scalar(DataType.INT8, 0);
            sumScale = graph.scalar(SIZE / 255.0);
        }

        String add(String op, String... inputs) {
            return graph.add(op, inputs);
        }

        String dequantised() {
            return add("DequantizeLinear", bytes, scale, zero);
        }

        String weights(String zeroPoint) {
            return zeroPoint.isEmpty()
                    ? add("DequantizeLinear", stored, weightScale)
                    : add("DequantizeLinear", stored, weightScale, zeroPoint);
        }

        String rounded(String sums) {
            return add("DequantizeLinear", add("QuantizeLinear", sums, sumScale, zero), sumScale, zero);
        }

        String operator(String op, String x, String weights) {
            String sums = add(op, x, scale, zero, weights, weightScale, weightZero, sumScale, zero);
            return add("DequantizeLinear", sums, sumScale, zero);
        }

        String scaled(String sums) {
            return add("Div", graph.cast(sums, DataType.FLOAT32), graph.scalar(255 * 127));
        }
    }

    private static Tensor filled(DataType type, long value, long... shape) {
        long[] values = new long[(int) DataType.UINT8.sizeBytes(shape)];
        Arrays.fill(values, value);
        return Tensor.of(values, shape).cast(type);
    }
}
