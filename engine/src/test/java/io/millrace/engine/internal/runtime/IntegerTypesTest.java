package io.millrace.engine.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Engine;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IntegerTypesTest {
    @ParameterizedTest
    @EnumSource(names = {"UINT16", "UINT32", "UINT64"})
    void anUnsignedInputKeepsValuesPastTheSignedRange(DataType type) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", type, -1));
        graph.output(graph.cast(x, DataType.FLOAT64), TensorSpec.unknown("real"));
        graph.output(x, TensorSpec.unknown("same"));
        Tensor input = Tensor.of(new long[] {7, 1L << (type.bits() - 1), -1}, 3).cast(type);

        try (Engine engine = Models.of(graph.build()).load()) {
            Map<String, Tensor> outputs = engine.run(Map.of("x", input));

            assertThat(engine.inputs()).containsExactly(TensorSpec.of("x", type, -1));
            assertThat(outputs.get("same")).isEqualTo(input);
            assertThat(outputs.get("real"))
                    .isEqualTo(
                            Tensor.of(new double[] {7, Math.pow(2, type.bits() - 1), Math.pow(2, type.bits()) - 1}, 3));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {19, 21, 22})
    void signedInt8ActivationsBeforeAReshapeAreRoundedAndSaturated(int opset) {
        GraphBuilder graph = new GraphBuilder(Opsets.of(opset));
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 2, 2));
        String scale = graph.scalar(0.5);
        String zero = graph.scalar(DataType.INT8, -100);
        String rounded = graph.add("DequantizeLinear", graph.add("QuantizeLinear", x, scale, zero), scale, zero);
        graph.output(graph.add("Neg", graph.reshape(rounded, 4)), TensorSpec.unknown("y"));

        try (Engine engine = Models.of(graph.build()).load()) {
            assertThat(engine.run(Map.of("x", Tensor.of(new float[] {1.1f, -3.4f, 500, -500}, 2, 2)))
                            .get("y")
                            .floats())
                    .containsExactly(-1, 3.5f, -(127 + 100) / 2f, (128 - 100) / 2f);
        }
    }
}
