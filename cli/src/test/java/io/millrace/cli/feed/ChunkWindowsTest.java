package io.millrace.cli.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChunkWindowsTest {
    @Test
    void eachWindowStartsWithTheEndOfTheOneBeforeAndZerosFillBothEnds() {
        Tensor utterance = Tensor.of(new float[] {1, 2, 3, 4, 5, 6, 7}, 1, 7);
        ChunkWindows windows = new ChunkWindows(3, 2);

        assertThat(windows.cut(utterance, 1, 0).floats()).containsExactly(0, 0, 1, 2, 3);
        assertThat(windows.cut(utterance, 1, 3).floats()).containsExactly(2, 3, 4, 5, 6);
        assertThat(windows.cut(utterance, 1, 6).floats()).containsExactly(5, 6, 7, 0, 0);
        assertThat(new ChunkWindows(3, 0).cut(utterance, 1, 6).floats()).containsExactly(7);
    }

    @ParameterizedTest
    @CsvSource({
        "576, 128, 16000, 512, 64",
        "-1, 128, 16000, 512, 64",
        "-1, 128, 8000, 256, 32",
        "4160, 128, 16000, 4096, 64",
        "512, 128, 16000, 0, 0",
        "576, 64, 16000, 0, 0"
    })
    void sileroIsKnownByItsSignature(int length, int stateWidth, int sampleRate, int hop, int overlap) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        TensorSpec input = TensorSpec.of("input", DataType.FLOAT32, 1, length);
        graph.input(input);
        graph.output(
                graph.add("Neg", graph.input(TensorSpec.of("state", DataType.FLOAT32, 2, 1, stateWidth))),
                TensorSpec.unknown("stateN"));

        assertThat(ChunkWindows.ofSilero(Models.of(graph.build()), input, Set.of("state"), sampleRate)
                        .orElse(new ChunkWindows(0, 0)))
                .isEqualTo(new ChunkWindows(hop, overlap));
    }
}
