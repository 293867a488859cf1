package io.millrace.cli.model;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.chunked.ChunkPlanner;
import io.millrace.engine.internal.chunked.ChunkSignature;
import io.millrace.engine.internal.chunked.ChunkedModel;
import io.millrace.engine.internal.chunked.TensorRoles;
import io.millrace.engine.internal.chunked.state.ChunkInput;
import io.millrace.engine.internal.chunked.state.ChunkResult;
import io.millrace.engine.internal.chunked.state.ChunkState;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs a model chunk by chunk, for {@code infer}, {@code bench} and {@code inspect}. */
final class ChunkRunner implements AutoCloseable {
    private static final int NOISE_CHUNKS = 32;

    /** Any rate will do for a model that asks for one and is only being described. */
    private static final int USUAL_SAMPLE_RATE = 16_000;

    private final Leases leases = new Leases(Leases.EngineProvider.UNSHARED);
    private final ChunkedModel chunked;
    private final Duration timeout;

    ChunkRunner(Model model, TensorRoles roles, EngineOptions options, Limits limits) {
        try {
            chunked = ChunkPlanner.open(leases.context(model, Model::read, options, limits), leases, roles);
        } catch (RuntimeException e) {
            leases.close();
            throw e;
        }
        timeout = options.timeout();
    }

    /** How a model streams, unless its first input has no time axis. Inputs that mirror outputs count as state. */
    static Optional<Streaming> describe(Model model) {
        long[] shape =
                model.inputs().isEmpty() ? new long[0] : model.inputs().get(0).shape();
        long dynamicAxes = Arrays.stream(shape)
                .skip(shape.length > 1 ? 1 : 0)
                .filter(length -> length < 0)
                .count();
        Map<String, String> state = likelyState(model);
        if (shape.length != 3 && dynamicAxes != 1 && state.isEmpty()) {
            return Optional.empty();
        }
        try (ChunkRunner chunks = new ChunkRunner(
                model, TensorRoles.of(model, state, USUAL_SAMPLE_RATE), EngineOptions.DEFAULT, Limits.DEFAULT)) {
            return Optional.of(chunks.chunked.description());
        } catch (ModelException e) {
            return Optional.empty();
        }
    }

    /** Pairs each later input with a later output of its type and rank: one that is named after it, or else the next. */
    private static Map<String, String> likelyState(Model model) {
        Map<String, String> state = new HashMap<>();
        for (TensorSpec input : model.inputs().stream().skip(1).toList()) {
            model.outputs().stream()
                    .skip(1)
                    .filter(output -> output.type() == input.type()
                            && output.rank() == input.rank()
                            && !state.containsValue(output.name()))
                    .min(Comparator.comparing(output -> !output.name().contains(input.name())))
                    .ifPresent(output -> state.put(input.name(), output.name()));
        }
        return state;
    }

    /** Streams the one array, this many steps at a time, and joins the outputs. */
    Map<String, Tensor> infer(Map<String, Tensor> inputs, int steps) {
        if (chunked.description().way() == Streaming.Way.HOLD) {
            Terminal.note("millrace: warning: the model cannot stream: "
                    + chunked.description().detail());
        }
        Tensor utterance = chunked.signature().fitUtterance(inputs);
        return chunked.stream(
                utterance,
                chunk -> steps,
                timeout.multipliedBy(1L + utterance.length(chunked.signature().timeAxis()) / steps));
    }

    /** Times the chunks of endless streams, which repeat the given array, or noise where there is none. */
    Timing time(Map<String, Tensor> inputs, int steps, int streams, double seconds) {
        if (chunked.description().way() == Streaming.Way.HOLD) {
            throw new CommandFailure(
                    "the model cannot stream: " + chunked.description().detail());
        }
        ChunkSignature signature = chunked.signature();
        Tensor utterance = inputs.isEmpty()
                ? Noise.sequence(signature.input(), Math.multiplyExact(steps, NOISE_CHUNKS), 0)
                : signature.fitUtterance(inputs);
        int length = utterance.length(signature.timeAxis());
        if (length < steps) {
            throw new CommandFailure("the input has " + length + " time steps, which is less than one chunk");
        }
        return Timing.of(
                new Runnable() {
                    private List<ChunkState> states = Collections.nCopies(streams, ChunkState.EMPTY);
                    private int from;

                    @Override
                    public void run() {
                        Tensor chunk = ChunkSignature.fit(
                                signature.input(), utterance.slice(signature.timeAxis(), from, from + steps));
                        from = from + 2L * steps > length ? 0 : from + steps;
                        List<ChunkInput> chunks = states.stream()
                                .map(state -> new ChunkInput(state, chunk, false))
                                .toList();
                        states = chunked.advance(chunks, timeout).stream()
                                .map(ChunkResult::state)
                                .toList();
                    }
                },
                streams,
                seconds);
    }

    @Override
    public void close() {
        leases.close();
    }
}
