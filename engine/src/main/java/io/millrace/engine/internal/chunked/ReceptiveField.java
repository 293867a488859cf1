package io.millrace.engine.internal.chunked;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A graph's receptive field in time. It is measured by changing one half of an input, and seeing which outputs change.
 *
 * @param period the graph's total stride: shifting the input by this many steps only shifts the output. It is the unit
 *     of the next three
 * @param lookBack how many earlier periods an output depends on
 * @param lookAhead how many later periods it depends on
 * @param minPeriods the shortest input that the graph accepts
 * @param frames for each output, the number of frames in a period
 */
record ReceptiveField(int period, int lookBack, int lookAhead, int minPeriods, Map<String, Integer> frames) {
    private static final int[] PERIODS = {
        1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 32, 64, 80, 128, 160, 256, 320, 480, 512, 1024
    };
    private static final int MAX_STEPS = 1 << 15;
    private static final float AMPLITUDE = 4;

    /** The receptive field, if it can be measured on an input of at most {@code maxSteps}. */
    static Optional<ReceptiveField> measure(ChunkSignature signature, Engine engine, int firstSteps, int maxSteps) {
        for (int steps = firstSteps; steps <= Math.max(firstSteps, Math.min(maxSteps, MAX_STEPS)); steps *= 4) {
            Optional<ReceptiveField> field = new Experiment(signature, engine, steps).measure();
            if (field.isPresent()) {
                return field;
            }
        }
        return Optional.empty();
    }

    private record Experiment(ChunkSignature signature, Engine engine, int steps) {
        Optional<ReceptiveField> measure() {
            int axis = signature.timeAxis();
            int middle = steps / 2;
            Tensor input = Noise.sequence(signature.input(), steps, 1);
            Map<String, Tensor> baseline = run(input);
            List<Map<String, Tensor>> newFutures = new ArrayList<>();
            List<Map<String, Tensor>> newPasts = new ArrayList<>();
            for (Tensor other : perturbations()) {
                newFutures.add(run(
                        Tensor.concat(axis, List.of(input.slice(axis, 0, middle), other.slice(axis, middle, steps)))));
                newPasts.add(run(
                        Tensor.concat(axis, List.of(other.slice(axis, 0, middle), input.slice(axis, middle, steps)))));
            }
            if (baseline.isEmpty() || newFutures.contains(Map.of()) || newPasts.contains(Map.of())) {
                return Optional.empty();
            }
            Map<String, int[]> changed = new HashMap<>();
            for (String name : baseline.keySet()) {
                int length = length(baseline, name);
                int first = newFutures.stream()
                        .flatMapToInt(after -> changes(name, baseline, after))
                        .min()
                        .orElse(length);
                int last = newPasts.stream()
                        .flatMapToInt(after -> changes(name, baseline, after))
                        .max()
                        .orElse(0);
                if (first < length / 4 || last > length - length / 4) {
                    return Optional.empty();
                }
                changed.put(name, new int[] {first, last});
            }
            return Arrays.stream(PERIODS)
                    .filter(period -> period <= steps / 8)
                    .boxed()
                    .flatMap(period ->
                            withPeriod(period, baseline, run(input.slice(axis, period, steps)), changed).stream())
                    .findFirst();
        }

        /**
         * The perturbations: other noise, and for floats a high and a low constant, which max pooling or a threshold
         * cannot hide.
         */
        private List<Tensor> perturbations() {
            Tensor noise = Noise.sequence(signature.input(), steps, 2);
            return noise.type().isFloating()
                    ? List.of(noise, constant(noise, AMPLITUDE), constant(noise, -AMPLITUDE))
                    : List.of(noise);
        }

        private static Tensor constant(Tensor like, float value) {
            float[] values = new float[like.count()];
            Arrays.fill(values, value);
            return Tensor.of(values, like.shape()).cast(like.type());
        }

        private Optional<ReceptiveField> withPeriod(
                int period, Map<String, Tensor> baseline, Map<String, Tensor> shifted, Map<String, int[]> changed) {
            Map<String, Integer> frames = new LinkedHashMap<>();
            int middle = steps / 2 / period;
            int lookBack = 0;
            int lookAhead = 0;
            for (String name : baseline.keySet()) {
                int length = length(baseline, name);
                int made = shifted.isEmpty() ? 0 : length - length(shifted, name);
                if (made <= 0
                        || !EquivalenceCheck.between(
                                tail(baseline, name, length / 2), tail(shifted, name, length / 2))) {
                    return Optional.empty();
                }
                int[] range = requireNonNull(changed.get(name));
                frames.put(name, made);
                lookAhead = Math.max(lookAhead, middle - range[0] / made);
                lookBack = Math.max(lookBack, range[1] / made + 1 - middle);
                // An output that is shorter than its input lacks frames at the end, until more input comes.
                lookAhead = Math.max(lookAhead, steps / period - length / made);
            }
            int minPeriods = 1;
            while (minPeriods * period < steps
                    && run(Noise.sequence(signature.input(), minPeriods * period, 1))
                            .isEmpty()) {
                minPeriods++;
            }
            return Optional.of(
                    new ReceptiveField(period, withMargin(lookBack), withMargin(lookAhead), minPeriods, frames));
        }

        /** Adds a margin, because the effect of the outermost frames may have been too small to measure. */
        private static int withMargin(int periods) {
            return periods == 0 ? 0 : periods + periods / 8 + 1;
        }

        private IntStream changes(String name, Map<String, Tensor> before, Map<String, Tensor> after) {
            Tensor old = requireNonNull(before.get(name));
            Tensor changed = requireNonNull(after.get(name));
            int axis = signature.timeAxis(name);
            int inner = (int) DataType.UINT8.sizeBytes(Arrays.copyOfRange(old.shape(), axis + 1, old.rank()));
            return IntStream.range(0, old.count())
                    .filter(i -> i >= changed.count() || Double.compare(old.getDouble(i), changed.getDouble(i)) != 0)
                    .map(i -> i / inner % old.length(axis));
        }

        private Tensor tail(Map<String, Tensor> outputs, String name, int frames) {
            int length = length(outputs, name);
            return requireNonNull(outputs.get(name))
                    .slice(signature.timeAxis(name), Math.max(0, length - frames), length);
        }

        private int length(Map<String, Tensor> outputs, String name) {
            return requireNonNull(outputs.get(name)).length(signature.timeAxis(name));
        }

        /** The outputs, or none if the graph does not take this length. */
        private Map<String, Tensor> run(Tensor input) {
            try {
                return engine.run(Map.of(signature.input().name(), input));
            } catch (RecordException e) {
                return Map.of();
            }
        }
    }
}
