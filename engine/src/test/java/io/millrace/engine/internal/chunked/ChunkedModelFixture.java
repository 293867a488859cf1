package io.millrace.engine.internal.chunked;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A graph that is loaded both whole and chunked, to assert that the two give the same output. */
final class ChunkedModelFixture implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    private final Leases leases = new Leases(Leases.EngineProvider.UNSHARED);
    private final Session whole;
    private final ChunkedModel chunked;

    ChunkedModelFixture(Graph graph) {
        Model model = Models.of(graph);
        whole = Session.open(graph, EngineOptions.DEFAULT);
        chunked = ChunkPlanner.open(
                leases.context(model, Model::read, EngineOptions.DEFAULT, Limits.DEFAULT),
                leases,
                TensorRoles.of(model, Map.of(), 0));
    }

    Streaming description() {
        return chunked.description();
    }

    ChunkedModel chunked() {
        return chunked;
    }

    List<Engine> loaded() {
        return leases.engines();
    }

    String layout() {
        return chunked.layout();
    }

    /**
     * Streams utterances of these lengths together, in ragged chunks that may be empty, and then alone in even ones.
     * Lengths on which the whole graph fails are left out.
     */
    void assertChunkedEqualsWhole(Random random, int... lengths) {
        List<Utterance> all = new ArrayList<>();
        for (int length : lengths) {
            Tensor input = Noise.sequence(chunked.signature().input(), length, random.nextLong());
            try {
                all.add(new Utterance(
                        input, whole.run(Map.of(chunked.signature().input().name(), input))));
            } catch (RecordException e) {
                assertThat(length)
                        .as("a length on which the graph fails: %s", e)
                        .isLessThan(12);
            }
        }
        for (List<Utterance> open = all;
                !open.isEmpty();
                open = open.stream().filter(one -> !one.ended).toList()) {
            List<ChunkResult> advances =
                    chunked.advance(open.stream().map(one -> one.next(random)).toList(), TIMEOUT);
            for (int i = 0; i < open.size(); i++) {
                open.get(i).state = advances.get(i).state();
                open.get(i).pieces.add(advances.get(i).outputs());
            }
        }
        for (Utterance utterance : all) {
            utterance.check(chunked.signature().join(utterance.pieces));
            for (int steps : new int[] {1, 3, 64}) {
                utterance.check(chunked.stream(utterance.input, chunk -> steps, TIMEOUT));
            }
        }
    }

    @Override
    public void close() {
        whole.close();
        leases.close();
    }

    private final class Utterance {
        private final Tensor input;
        private final Map<String, Tensor> expected;
        private final List<Map<String, Tensor>> pieces = new ArrayList<>();
        private ChunkState state = ChunkState.EMPTY;
        private int sent;
        private boolean ended;

        Utterance(Tensor input, Map<String, Tensor> expected) {
            this.input = input;
            this.expected = expected;
        }

        ChunkInput next(Random random) {
            int axis = chunked.signature().timeAxis();
            int from = sent;
            sent = Math.min(input.length(axis), sent + random.nextInt(7));
            ended = sent == input.length(axis) && random.nextBoolean();
            return new ChunkInput(state, input.slice(axis, from, sent), ended);
        }

        void check(Map<String, Tensor> actual) {
            assertThat(actual.keySet()).isEqualTo(expected.keySet());
            expected.forEach((name, tensor) -> assertThat(Models.error(tensor, actual.get(name)))
                    .as("%s for %s: %s against %s", name, input, actual.get(name), tensor)
                    .isLessThan(1e-4));
        }
    }
}
