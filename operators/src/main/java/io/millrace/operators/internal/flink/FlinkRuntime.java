package io.millrace.operators.internal.flink;

import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/** What Flink's runtime has, and its public API does not offer. */
public final class FlinkRuntime {
    private FlinkRuntime() {}

    /** The configuration of the TaskManager that a function runs in. It is empty outside a streaming task. */
    public static ReadableConfig taskManagerConfiguration(RuntimeContext context) {
        return context instanceof StreamingRuntimeContext streaming
                ? streaming.getTaskManagerRuntimeInfo().getConfiguration()
                : new Configuration();
    }

    /** A histogram of the latest values. */
    public static Histogram slidingHistogram(int windowSize) {
        return new DescriptiveStatisticsHistogram(windowSize);
    }
}
