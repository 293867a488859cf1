package io.millrace.engine;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.analysis.ActivationEstimator;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.support.Distance;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sends several inputs through a session in one run.
 *
 * @param size the most inputs in a run
 */
record Batches(Session session, ActivationEstimator activations, int size) {
    /** Inputs are joined on the heap and staged in direct memory, of which a slot has little. */
    private static final long MAX_JOINED_BYTES = 16 << 20;

    private static final double MAX_ERROR = 1e-4;
    private static final double MAX_ERROR_TO_CONTRAST = 0.01;

    /**
     * Whether two seeded inputs get the same answers together as apart. The answers must differ from each other by far
     * more than from themselves, or a graph that mixes its items could pass.
     *
     * @param shapes inputs that the session is known to take, or null
     */
    static boolean matchSingleRuns(Session session, @Nullable List<TensorSpec> shapes) {
        if (shapes == null) {
            return false;
        }
        try {
            Random random = new Random(1);
            List<Map<String, Tensor>> inputs = List.of(seeded(shapes, random, 1), seeded(shapes, random, 100));
            List<Map<String, Tensor>> apart = inputs.stream().map(session::run).toList();
            Optional<List<Map<String, Tensor>>> together = split(session.run(join(inputs)), 2);
            return together.isPresent()
                    && !apart.get(0).equals(apart.get(1))
                    && agree(apart.get(0), together.get().get(0), apart.get(1))
                    && agree(apart.get(1), together.get().get(1), apart.get(0));
        } catch (RecordException e) {
            return false;
        }
    }

    /** The outputs for each input, in their order. */
    List<Map<String, Tensor>> run(List<Map<String, Tensor>> inputs, Duration timeout, long maxInnerBytes) {
        List<List<Integer>> batches = plan(inputs, maxInnerBytes);
        long startNanos = System.nanoTime();
        Supplier<Duration> left = () -> timeout.minusNanos(System.nanoTime() - startNanos);
        List<Map<String, Tensor>> outputs = new ArrayList<>(inputs);
        for (List<Integer> batch : batches) {
            List<Map<String, Tensor>> members = batch.stream().map(inputs::get).toList();
            List<Map<String, Tensor>> answers = together(members, left.get()).orElseGet(() -> members.stream()
                    .map(member -> session.run(member, left.get()))
                    .toList());
            for (int i = 0; i < batch.size(); i++) {
                outputs.set(batch.get(i), answers.get(i));
            }
        }
        return List.copyOf(outputs);
    }

    /** The indices of the inputs in each batch. Only single items of equal shapes are batched. */
    private List<List<Integer>> plan(List<Map<String, Tensor>> inputs, long maxInnerBytes) {
        List<List<Integer>> batches = new ArrayList<>();
        Map<List<LongBuffer>, List<Integer>> filling = new HashMap<>();
        for (int i = 0; i < inputs.size(); i++) {
            Collection<Tensor> tensors = inputs.get(i).values();
            List<LongBuffer> shapes = new ArrayList<>(tensors.size());
            tensors.forEach(tensor -> shapes.add(LongBuffer.wrap(tensor.shape())));
            List<Integer> batch = filling.get(shapes);
            if (batch == null
                    || batch.size() >= capacity(tensors)
                    || !fit(batch.size() + 1, inputs.get(i), maxInnerBytes)) {
                batch = new ArrayList<>();
                batches.add(batch);
                filling.put(shapes, batch);
            }
            batch.add(i);
        }
        return batches;
    }

    /** Whether this many items like one keep the inner tensors within a size. */
    private boolean fit(int count, Map<String, Tensor> item, long maxInnerBytes) {
        long itemBytes = maxInnerBytes / count;
        return maxInnerBytes == Long.MAX_VALUE || activations.estimateBytes(item, itemBytes) <= itemBytes;
    }

    private long capacity(Collection<Tensor> tensors) {
        long sizeBytes = 0;
        for (Tensor tensor : tensors) {
            if (tensor.rank() == 0 || tensor.length(0) != 1) {
                return 1;
            }
            sizeBytes += tensor.sizeBytes();
        }
        return Math.min(size, MAX_JOINED_BYTES / Math.max(1, sizeBytes));
    }

    /** Empty if the inputs should run one by one, which also shows which of them caused a failure. */
    private Optional<List<Map<String, Tensor>>> together(List<Map<String, Tensor>> inputs, Duration timeout) {
        try {
            return inputs.size() == 1 ? Optional.empty() : split(session.run(join(inputs), timeout), inputs.size());
        } catch (RecordException e) {
            if (e.failure().kind() == FailureKind.TIMEOUT) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static Map<String, Tensor> join(List<Map<String, Tensor>> inputs) {
        return inputs.get(0).keySet().stream()
                .collect(Collectors.toMap(
                        name -> name,
                        name -> Tensor.concat(
                                0,
                                inputs.stream()
                                        .map(input -> requireNonNull(input.get(name)))
                                        .toList())));
    }

    private static Optional<List<Map<String, Tensor>>> split(Map<String, Tensor> outputs, int count) {
        if (!outputs.values().stream().allMatch(output -> output.rank() > 0 && output.length(0) == count)) {
            return Optional.empty();
        }
        return Optional.of(IntStream.range(0, count)
                .mapToObj(i -> {
                    Map<String, Tensor> one = new LinkedHashMap<>();
                    outputs.forEach((name, output) -> one.put(name, output.slice(0, i, i + 1)));
                    return one;
                })
                .toList());
    }

    private static Map<String, Tensor> seeded(List<TensorSpec> shapes, Random random, double range) {
        Map<String, Tensor> inputs = new HashMap<>();
        for (TensorSpec spec : shapes) {
            inputs.put(spec.name(), Noise.of(spec, random, 0, range));
        }
        return inputs;
    }

    private static boolean agree(Map<String, Tensor> alone, Map<String, Tensor> batched, Map<String, Tensor> other) {
        return alone.entrySet().stream().allMatch(output -> {
            double error = Distance.relative(output.getValue(), requireNonNull(batched.get(output.getKey())));
            double contrast = Distance.relative(output.getValue(), requireNonNull(other.get(output.getKey())));
            return error <= Math.min(MAX_ERROR, MAX_ERROR_TO_CONTRAST * contrast);
        });
    }
}
