package io.millrace.cli.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.TensorRoles;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.TinyVocoder;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChunkRunnerTest {
    @Test
    void anInferenceInChunksGivesTheWholeSound() {
        Model model = Models.of(TinyVocoder.graph(1));
        float[] steps = TinyVocoder.utterance(1, 10);
        try (ChunkRunner chunks =
                new ChunkRunner(model, TensorRoles.of(model, Map.of(), 0), EngineOptions.DEFAULT, Limits.DEFAULT)) {
            assertThat(chunks.infer(Map.of("x", Tensor.of(steps, 1, 1, steps.length)), 3))
                    .isEqualTo(Map.of("y", Tensor.of(TinyVocoder.sound(1, steps), 1, 1, 2L * steps.length)));
        }
    }

    @Test
    void stateIsPairedByNameWhereItsOrderDiffers() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        Stream.of("x", "cell", "hidden").forEach(name -> graph.input(TensorSpec.of(name, DataType.FLOAT32, 1, 2)));
        Stream.of("x", "hidden", "cell")
                .forEach(name -> graph.output(graph.add("Neg", name), TensorSpec.unknown("new_" + name)));

        assertThat(ChunkRunner.describe(Models.of(graph.build())).orElseThrow().detail())
                .contains("[cell, hidden] get the outputs [new_cell, new_hidden]");
    }

    @Test
    void onlyAModelOfFramesInTimeIsDescribed() {
        assertThat(ChunkRunner.describe(Models.of(TinyVocoder.graph(1)))
                        .orElseThrow()
                        .way())
                .isEqualTo(Streaming.Way.STATE);
        assertThat(ChunkRunner.describe(Models.of(Models.counting()))).isEmpty();
    }
}
