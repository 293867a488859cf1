package io.millrace.engine.internal.chunked;

import io.millrace.engine.Engine;
import io.millrace.engine.tensor.Tensor;
import java.time.Duration;
import java.util.Map;

/** One time limit for several runs. */
record Deadline(Duration limit, long startNanos) {
    static Deadline after(Duration limit) {
        return new Deadline(limit, System.nanoTime());
    }

    Map<String, Tensor> run(Engine engine, Map<String, Tensor> inputs) {
        return engine.run(inputs, limit.minusNanos(System.nanoTime() - startNanos));
    }
}
