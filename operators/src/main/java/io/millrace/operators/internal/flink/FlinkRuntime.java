package io.millrace.operators.internal.flink;

import java.net.URI;
import java.util.List;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.cache.DistributedCache;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.fs.Path;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/** What Flink's runtime has, and its public API does not offer. */
public final class FlinkRuntime {
    private FlinkRuntime() {}

    /** The configuration of the TaskManager that a function runs in. It is empty outside a streaming task. */
    public static ReadableConfig taskManagerConfiguration(RuntimeContext context) {
        return context instanceof StreamingRuntimeContext streaming
                ? streaming.getTaskManagerRuntimeInfo().getConfiguration()
                : new Configuration();
    }

    /** Whether the job is set to streaming mode. */
    public static boolean isStreaming(StreamExecutionEnvironment env) {
        return env.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    }

    /** Runs Flink's closure cleaner on a user's function, as its own transformations do. */
    public static <F> F clean(StreamExecutionEnvironment env, F function) {
        return env.clean(function);
    }

    /** Lets an operator join the chain of its input, as Flink 2 does by itself and Flink 1.20 does not. */
    public static <T> SingleOutputStreamOperator<T> chained(SingleOutputStreamOperator<T> operator) {
        ((PhysicalTransformation<T>) operator.getTransformation()).setChainingStrategy(ChainingStrategy.ALWAYS);
        return operator;
    }

    /**
     * Registers a file under a name, unless that is taken. It goes into the environment's options too, where
     * {@code ML_PREDICT} finds it when Flink's planner is about to replace the environment's files.
     */
    public static void cacheFile(StreamExecutionEnvironment env, String name, URI file) {
        if (env.getCachedFiles().stream().noneMatch(entry -> entry.f0.equals(name))) {
            env.registerCachedFile(new Path(file).toString(), name);
            List<String> files = DistributedCache.parseStringFromCachedFiles(env.getCachedFiles());
            env.configure(new Configuration().set(PipelineOptions.CACHED_FILES, files));
        }
    }

    /** Registers the type information of a class that cannot carry Flink's annotation, unless it has some already. */
    public static synchronized <T> void registerType(Class<T> type, Class<? extends TypeInfoFactory<T>> factory) {
        if (TypeExtractor.getTypeInfoFactory(type) == null) {
            ClassLoaderLeaks.forgetEarlierFactories(type);
            TypeExtractor.registerFactory(type, factory);
        }
    }

    /** A histogram of the latest values. */
    public static Histogram slidingHistogram(int windowSize) {
        return new DescriptiveStatisticsHistogram(windowSize);
    }
}
