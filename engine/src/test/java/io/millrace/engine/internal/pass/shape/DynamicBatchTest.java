package io.millrace.engine.internal.pass.shape;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.RandomConvNet;
import io.millrace.engine.internal.support.PassFailures;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(PassFailures.class)
class DynamicBatchTest {
    private static final EngineOptions BATCHING = EngineOptions.DEFAULT.withBatchSize(3);

    @ParameterizedTest
    @MethodSource("io.millrace.engine.internal.pass.RandomConvNet#seeds")
    void aGraphMadeForOneItemGivesTheSameAnswersInBatches(int seed) {
        RandomConvNet net = new RandomConvNet(seed, 11);
        int height = net.between(3, 9);
        int width = net.between(3, 9);
        String map = net.conv(net.input(1, 4, height, width), 2, 6, 3)
                .with("group", 2)
                .output();
        String larger = net.resize(net.activation(map), 1, 6, 2L * height, 2L * width + seed % 2);
        Graph graph = net.build(net.graph.reshape(larger, 1, -1, 3), net.graph.reshape(map, 1, 6, -1));
        expectSameAnswers(
                graph, 3, Stream.generate(() -> net.sample(graph)).limit(7).toList());
    }

    @Test
    void winogradServesABatch() {
        RandomConvNet net = new RandomConvNet(4, 9);
        Graph graph = net.build(net.conv(net.input(1, 256, 29, 27), 256, 256, 3).output());
        assertThat(RandomConvNet.rewrites(DynamicBatch.apply(graph).orElseThrow()))
                .contains("winograd");
        expectSameAnswers(graph, 3, List.of(net.sample(graph), net.sample(graph)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"mixes items", "joins a constant", "has no batch in its output"})
    void aGraphThatCannotBeMadeDynamicRunsOneAtATime(String kind) {
        RandomConvNet net = new RandomConvNet(0, 9);
        String x = net.input(1, 5);
        Graph graph = net.build(
                switch (kind) {
                    case "mixes items" -> net.graph.add("Sub", x, net.graph.add("ReduceMax", x));
                    case "joins a constant" ->
                        net.graph.concat(1, List.of(x, net.graph.constant(Models.random(net.random, 1, 2))));
                    default -> net.graph.reshape(x, 5);
                });
        expectSameAnswers(
                graph, 1, Stream.generate(() -> net.sample(graph)).limit(4).toList());
    }

    @Test
    void inputsOfDifferentShapesKeepTheirOrder() {
        Random random = new Random(1);
        expectSameAnswers(
                Models.scaling(2),
                3,
                IntStream.of(2, 5, 2, 2, 5, 2, 1)
                        .mapToObj(length -> Map.of("x", Models.random(random, 1, length)))
                        .toList());
    }

    private static void expectSameAnswers(Graph graph, int batchSize, List<Map<String, Tensor>> inputs) {
        try (Engine engine = Models.of(graph).load(BATCHING)) {
            assertThat(engine.batchSize()).isEqualTo(batchSize);
            List<Map<String, Tensor>> answers = engine.runAll(inputs, BATCHING.timeout());
            assertThat(answers).hasSameSizeAs(inputs);
            for (int i = 0; i < inputs.size(); i++) {
                Map<String, Tensor> answer = answers.get(i);
                Models.run(graph, inputs.get(i)).forEach((name, expected) -> assertThat(
                                Models.error(expected, requireNonNull(answer.get(name))))
                        .isLessThan(1e-5));
            }
        }
    }
}
