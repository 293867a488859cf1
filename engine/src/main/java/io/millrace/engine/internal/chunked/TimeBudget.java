package io.millrace.engine.internal.chunked;

import io.millrace.engine.Engine;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.Map;

/** One time limit for several runs. */
record TimeBudget(Duration limit, long startNanos) {
    static TimeBudget after(Duration limit) {
        return new TimeBudget(limit, System.nanoTime());
    }

    Map<String, Tensor> run(Engine engine, Map<String, Tensor> inputs) {
        return engine.run(inputs, limit.minusNanos(System.nanoTime() - startNanos));
    }
}
