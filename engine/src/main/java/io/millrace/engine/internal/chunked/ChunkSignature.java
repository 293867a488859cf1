package io.millrace.engine.internal.chunked;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.chunked.derive.Trace;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The time axes of a model's input and outputs.
 *
 * @param input the shape of a chunk; its time axis is dynamic unless the model accepts only one length
 * @param outputAxes the time axis of each output that has one
 * @param multichannel the outputs that are known to have several channels
 * @param outputBytesPerStep the approximate output size for one input step; 0 if it is not known
 */
public record ChunkSignature(
        TensorSpec input,
        int timeAxis,
        Map<String, Integer> outputAxes,
        Set<String> multichannel,
        long outputBytesPerStep) {
    static ChunkSignature of(Trace trace) {
        Map<String, Integer> axes = new HashMap<>();
        for (TensorSpec output : trace.graph().outputs()) {
            int[] varying = trace.varyingAxes(output.name());
            if (varying.length == 1) {
                axes.put(output.name(), varying[0]);
            }
        }
        Set<String> multichannel = new HashSet<>();
        axes.forEach((name, axis) -> {
            Tensor example = requireNonNull(trace.exampleOutputs().get(name));
            if (example.count() > example.length(axis)) {
                multichannel.add(name);
            }
        });
        long outputBytes = trace.exampleOutputs().values().stream()
                .mapToLong(Tensor::sizeBytes)
                .sum();
        return new ChunkSignature(
                trace.input(),
                trace.timeAxis(),
                axes,
                multichannel,
                outputBytes / trace.exampleInput().length(trace.timeAxis()));
    }

    /**
     * The signature of a graph that was not traced. Time is the last dynamic axis, or else the last axis. Other dynamic
     * dimensions become 1.
     *
     * @param batched whether a dynamic first axis is the batch, and so cannot be time
     */
    static ChunkSignature declared(TensorSpec input, boolean batched) {
        long[] shape = input.rank() < 1 ? new long[] {-1} : input.shape();
        int time = IntStream.range(batched ? 1 : 0, shape.length)
                .filter(axis -> shape[axis] < 0)
                .max()
                .orElse(shape.length - 1);
        Arrays.setAll(shape, axis -> axis == time ? shape[axis] : Math.abs(shape[axis]));
        return new ChunkSignature(TensorSpec.of(input.name(), input.type(), shape), time, Map.of(), Set.of(), 0);
    }

    ChunkSignature ofAnyLength() {
        TensorSpec dynamic = TensorSpec.of(input.name(), input.type(), shapeWith(-1));
        return new ChunkSignature(dynamic, timeAxis, outputAxes, multichannel, outputBytesPerStep);
    }

    /**
     * Reshapes and casts an array to fit an input. It may omit leading axes of length 1, and have another bit width.
     *
     * @throws RecordException if it has another shape or kind of number, or a value that is not finite
     */
    public static Tensor fit(TensorSpec input, Tensor array) {
        long[] wanted = input.shape();
        List<Long> shape = new ArrayList<>(Arrays.stream(array.shape()).boxed().toList());
        boolean lacksBatch = shape.size()
                < Arrays.stream(wanted).filter(length -> length != 1).count();
        for (int axis = 0; axis < wanted.length && axis <= shape.size() && shape.size() < wanted.length; axis++) {
            if (wanted[axis] == 1 || (axis == 0 && wanted[axis] < 0 && lacksBatch)) {
                shape.add(axis, 1L);
            }
        }
        Tensor shaped = array.reshape(shape.stream().mapToLong(Long::longValue).toArray());
        if (!input.accepts(shaped.shape())
                || array.type() == DataType.STRING
                || input.type() == DataType.STRING
                || input.type().isFloating() != array.type().isFloating()) {
            throw new RecordException(FailureKind.BAD_SHAPE, "the model takes " + input + ", not " + array);
        }
        Tensor fitted = shaped.cast(input.type());
        for (int i = 0, count = fitted.count(); i < count; i++) {
            if (!Double.isFinite(fitted.getDouble(i))) {
                throw new RecordException(
                        FailureKind.CORRUPT, "the array holds " + fitted.getDouble(i) + " at index " + i);
            }
        }
        return fitted;
    }

    /** Fits the single array of a file to the input, as a whole utterance of any length. */
    public Tensor fitUtterance(Map<String, Tensor> arrays) {
        if (arrays.size() != 1) {
            throw new RecordException(FailureKind.BAD_SHAPE, "an utterance is one array, not " + arrays.keySet());
        }
        return fit(ofAnyLength().input(), arrays.values().iterator().next());
    }

    /** A chunk of no steps, with which an utterance can be ended. */
    public Tensor emptyChunk() {
        return Tensor.zeros(input.type(), shapeWith(0));
    }

    /** An output's time axis, or -1 for the last if it is not known. */
    public int timeAxis(String output) {
        return outputAxes.getOrDefault(output, -1);
    }

    /** Concatenates successive outputs along their time axes. */
    public Map<String, Tensor> join(List<Map<String, Tensor>> pieces) {
        Map<String, List<Tensor>> parts = new LinkedHashMap<>();
        pieces.forEach(piece -> piece.forEach((name, part) ->
                parts.computeIfAbsent(name, key -> new ArrayList<>()).add(part)));
        Map<String, Tensor> joined = new LinkedHashMap<>();
        parts.forEach((name, all) -> joined.put(
                name,
                all.size() == 1
                        ? all.get(0)
                        : Tensor.concat(Math.floorMod(timeAxis(name), all.get(0).rank()), all)));
        return joined;
    }

    long stepBytes() {
        return input.type().sizeBytes(shapeWith(1));
    }

    private long[] shapeWith(int steps) {
        long[] shape = input.shape();
        shape[timeAxis] = steps;
        return shape;
    }
}
