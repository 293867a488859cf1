package io.millrace.engine.image;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Pictures;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InterpolationTest {
    private static final Picture GREY = Pictures.of(13, 9, (x, y) -> (x * x * 7 + y * 31 + x * y * 5) % 256 * 0x010101);

    /** What Pillow's {@code resize} gives, across and then down: all of a 4 x 2 picture, and the start of the middle row of a 20 x 3 one. */
    @ParameterizedTest
    @CsvSource({
        "ANTIALIASED_BILINEAR, 99 133 122 127 134 132 141 142, 124 137 153 161 163 156 109 109",
        "ANTIALIASED_BICUBIC, 94 136 121 122 137 130 143 143, 122 138 160 170 171 157 100 101",
        "ANTIALIASED_LANCZOS, 93 140 120 119 140 128 145 142, 121 139 167 172 176 155 102 102",
        "NEAREST, 79 214 78 251 223 162 106 83, 124 124 151 192 192 247 60 60"
    })
    void resizesAsPillowDoes(Interpolation filter, String smaller, String wider) {
        assertThat(pixels(filter, 4, 2, 0)).isEqualTo(smaller);
        assertThat(pixels(filter, 20, 3, 20)).isEqualTo(wider);
    }

    private static String pixels(Interpolation filter, int width, int height, int first) {
        Tensor resized = Preprocessing.of(width, height, Fit.STRETCH, ChannelOrder.RGB)
                .withInterpolation(filter)
                .apply(GREY)
                .tensor();
        return IntStream.range(first, first + 8)
                .mapToObj(i -> Long.toString(resized.getLong(i)))
                .collect(Collectors.joining(" "));
    }
}
