package io.millrace.engine.internal.pass.quantise;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The minimum and maximum of a tensor over the calibration inputs, widened to include zero, for {@code uint8}
 * quantisation.
 */
record CalibrationRange(float low, float high) {
    CalibrationRange {
        low = Math.min(low, 0);
        high = Math.max(high, 0);
    }

    /** The range of each of the values over all the samples. */
    static Map<String, CalibrationRange> observe(
            Graph graph, Collection<String> values, Consumer<Consumer<Map<String, Tensor>>> samples) {
        GraphBuilder builder = GraphBuilder.rewriting(graph);
        graph.inputs().forEach(builder::input);
        graph.nodes().forEach(builder::add);
        Map<String, String> reports = new HashMap<>();
        for (String value : values) {
            List<String> ends = Stream.of("ReduceMin", "ReduceMax")
                    .map(op -> builder.reshape(builder.add(op, value), 1))
                    .toList();
            String report = builder.concat(0, ends);
            builder.output(report, TensorSpec.unknown(report));
            reports.put(report, value);
        }
        Map<String, CalibrationRange> ranges = new HashMap<>();
        try (Session session = Session.open(builder.build(), EngineOptions.DEFAULT)) {
            samples.accept(sample -> session.run(sample)
                    .forEach((report, ends) -> ranges.merge(
                            requireNonNull(reports.get(report)),
                            new CalibrationRange((float) ends.getDouble(0), (float) ends.getDouble(1)),
                            (a, b) -> new CalibrationRange(Math.min(a.low, b.low), Math.max(a.high, b.high)))));
        }
        ranges.forEach((value, range) -> {
            if (!Float.isFinite(range.high - range.low)) {
                throw new ModelException("the tensor '" + value + "' is not finite on these pictures");
            }
        });
        return ranges;
    }

    float scale() {
        return Math.max((high - low) / 255, 1e-12f);
    }

    /** The quantised value that represents zero. */
    int zeroPoint() {
        return Math.round(-low / scale());
    }
}
