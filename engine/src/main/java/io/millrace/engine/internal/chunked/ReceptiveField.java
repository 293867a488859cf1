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
 * How far in time a graph looks, as measured by changing one side of an input and seeing which outputs change.
 *
 * @param period the steps by which an input can be shifted with its output only shifting too; the unit of the others
 * @param behind the periods before its own that an output depends on
 * @param ahead those after it
 * @param shortest the fewest periods that the graph can be run on
 * @param frames how many frames of each output a period makes
 */
record ReceptiveField(int period, int behind, int ahead, int shortest, Map<String, Integer> frames) {
    private static final int[] PERIODS = {
        1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 32, 64, 80, 128, 160, 256, 320, 480, 512, 1024
    };
    private static final int MAX_STEPS = 1 << 15;
    private static final float LOUD = 4;

    /** The reach, if it shows within an input of at most this many steps. */
    static Optional<ReceptiveField> measure(ChunkSignature ports, Engine engine, int firstSteps, int maxSteps) {
        for (int steps = firstSteps; steps <= Math.max(firstSteps, Math.min(maxSteps, MAX_STEPS)); steps *= 4) {
            Optional<ReceptiveField> reach = new Experiment(ports, engine, steps).reach();
            if (reach.isPresent()) {
                return reach;
            }
        }
        return Optional.empty();
    }

    private record Experiment(ChunkSignature ports, Engine engine, int steps) {
        Optional<ReceptiveField> reach() {
            int axis = ports.timeAxis();
            int middle = steps / 2;
            Tensor input = Noise.sequence(ports.input(), steps, 1);
            Map<String, Tensor> plain = run(input);
            List<Map<String, Tensor>> newFutures = new ArrayList<>();
            List<Map<String, Tensor>> newPasts = new ArrayList<>();
            for (Tensor other : others()) {
                newFutures.add(run(
                        Tensor.concat(axis, List.of(input.slice(axis, 0, middle), other.slice(axis, middle, steps)))));
                newPasts.add(run(
                        Tensor.concat(axis, List.of(other.slice(axis, 0, middle), input.slice(axis, middle, steps)))));
            }
            if (plain.isEmpty() || newFutures.contains(Map.of()) || newPasts.contains(Map.of())) {
                return Optional.empty();
            }
            Map<String, int[]> changed = new HashMap<>();
            for (String name : plain.keySet()) {
                int length = length(plain, name);
                int first = newFutures.stream()
                        .flatMapToInt(after -> changes(name, plain, after))
                        .min()
                        .orElse(length);
                int last = newPasts.stream()
                        .flatMapToInt(after -> changes(name, plain, after))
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
                            withPeriod(period, plain, run(input.slice(axis, period, steps)), changed).stream())
                    .findFirst();
        }

        /** Other noise, and for floats a level on either side of it, which a maximum or a threshold cannot hide. */
        private List<Tensor> others() {
            Tensor noise = Noise.sequence(ports.input(), steps, 2);
            return noise.type().isFloating() ? List.of(noise, level(noise, LOUD), level(noise, -LOUD)) : List.of(noise);
        }

        private static Tensor level(Tensor like, float value) {
            float[] values = new float[like.count()];
            Arrays.fill(values, value);
            return Tensor.of(values, like.shape()).cast(like.type());
        }

        private Optional<ReceptiveField> withPeriod(
                int period, Map<String, Tensor> plain, Map<String, Tensor> shifted, Map<String, int[]> changed) {
            Map<String, Integer> frames = new LinkedHashMap<>();
            int middle = steps / 2 / period;
            int behind = 0;
            int ahead = 0;
            for (String name : plain.keySet()) {
                int length = length(plain, name);
                int made = shifted.isEmpty() ? 0 : length - length(shifted, name);
                if (made <= 0
                        || !EquivalenceCheck.between(tail(plain, name, length / 2), tail(shifted, name, length / 2))) {
                    return Optional.empty();
                }
                int[] range = requireNonNull(changed.get(name));
                frames.put(name, made);
                ahead = Math.max(ahead, middle - range[0] / made);
                behind = Math.max(behind, range[1] / made + 1 - middle);
                // An output that is shorter than its input lacks frames at the end, until more input comes.
                ahead = Math.max(ahead, steps / period - length / made);
            }
            int shortest = 1;
            while (shortest * period < steps
                    && run(Noise.sequence(ports.input(), shortest * period, 1)).isEmpty()) {
                shortest++;
            }
            return Optional.of(new ReceptiveField(period, withMargin(behind), withMargin(ahead), shortest, frames));
        }

        /** The outermost frames may have had too little effect on this input to show. */
        private static int withMargin(int periods) {
            return periods == 0 ? 0 : periods + periods / 8 + 1;
        }

        private IntStream changes(String name, Map<String, Tensor> before, Map<String, Tensor> after) {
            Tensor old = requireNonNull(before.get(name));
            Tensor changed = requireNonNull(after.get(name));
            int axis = ports.timeAxis(name);
            int inner = (int) DataType.UINT8.sizeBytes(Arrays.copyOfRange(old.shape(), axis + 1, old.rank()));
            return IntStream.range(0, old.count())
                    .filter(i -> i >= changed.count() || Double.compare(old.getDouble(i), changed.getDouble(i)) != 0)
                    .map(i -> i / inner % old.length(axis));
        }

        private Tensor tail(Map<String, Tensor> outputs, String name, int frames) {
            int length = length(outputs, name);
            return requireNonNull(outputs.get(name)).slice(ports.timeAxis(name), Math.max(0, length - frames), length);
        }

        private int length(Map<String, Tensor> outputs, String name) {
            return requireNonNull(outputs.get(name)).length(ports.timeAxis(name));
        }

        /** The outputs, or none if the graph does not take this length. */
        private Map<String, Tensor> run(Tensor input) {
            try {
                return engine.run(Map.of(ports.input().name(), input));
            } catch (RecordException e) {
                return Map.of();
            }
        }
    }
}
