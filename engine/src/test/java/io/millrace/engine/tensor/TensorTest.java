package io.millrace.engine.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TensorTest {
    private static final Tensor COUNT = Tensor.of(new float[] {0, 1, 2, 3, 4, 5}, 2, 3);

    @Test
    void transposesSlicesAndJoins() {
        assertThat(COUNT.transpose(1, 0)).isEqualTo(Tensor.of(new float[] {0, 3, 1, 4, 2, 5}, 3, 2));
        assertThat(COUNT.cast(DataType.INT64).transpose(1, 0).longs()).containsExactly(0, 3, 1, 4, 2, 5);
        assertThat(COUNT.slice(1, 1, 3)).isEqualTo(Tensor.of(new float[] {1, 2, 4, 5}, 2, 2));
        assertThat(Tensor.concat(1, List.of(COUNT.slice(1, 0, 1), COUNT.slice(1, 1, 1), COUNT.slice(1, 1, 3))))
                .isEqualTo(COUNT);
    }

    @ParameterizedTest
    @CsvSource({
        "0x3c00, 1",
        "0xc000, -2",
        "0x7bff, 65504",
        "0x0001, 0x1p-24",
        "0x03ff, 0x3ffp-24",
        "0x3555, 0x555p-12",
        "0x7c00, Infinity"
    })
    void halfPrecisionFollowsIeee754(int bits, double value) {
        Tensor half = Tensor.wrap(
                DataType.FLOAT16,
                Tensor.of(new long[] {bits}).cast(DataType.UINT16).bytes());
        assertThat(half.getDouble(0)).isEqualTo(value);
        assertThat(Tensor.of(new double[] {value}).cast(DataType.FLOAT16)).isEqualTo(half);
    }

    @Test
    void halfPrecisionRoundsToEvenAndOverflowsToInfinity() {
        assertThat(Tensor.of(new float[] {2049, 2051, 65520, 1e9f}, 4)
                        .cast(DataType.FLOAT16)
                        .floats())
                .containsExactly(2048, 2052, Float.POSITIVE_INFINITY, Float.POSITIVE_INFINITY);
    }

    @Test
    void aNegativeAxisCountsFromTheLast() {
        assertThat(COUNT.slice(-1, 1, 3)).isEqualTo(Tensor.of(new float[] {1, 2, 4, 5}, 2, 2));
        assertThat(COUNT.transpose(-1, 0)).isEqualTo(Tensor.of(new float[] {0, 3, 1, 4, 2, 5}, 3, 2));
        assertThat(Tensor.concat(-1, List.of(COUNT, COUNT.slice(1, 0, 1))))
                .isEqualTo(Tensor.of(new float[] {0, 1, 2, 0, 3, 4, 5, 3}, 2, 4));
    }

    @Test
    void refusesToMoveElementsInAWayThatHasNoMeaning() {
        assertThatThrownBy(() -> COUNT.transpose(0, 0)).hasMessage("[0, 0] is no order of the axes of float32[2, 3]");
        assertThatThrownBy(() -> COUNT.transpose(1)).hasMessageContaining("no order");
        assertThatThrownBy(() -> COUNT.slice(2, 0, 1)).hasMessage("float32[2, 3] has no axis 2");
        assertThatThrownBy(() -> Tensor.concat(1, List.of(COUNT, COUNT.reshape(6))))
                .hasMessageContaining("cannot join");
        assertThatThrownBy(() -> Tensor.zeros(DataType.INT4, 2, 3).transpose(1, 0))
                .hasMessageContaining("packed");
    }

    @Test
    void aHugeShapeHasASaturatedSize() {
        assertThat(DataType.FLOAT32.sizeBytes(1L << 40, 1L << 40)).isEqualTo(Long.MAX_VALUE);
    }
}
