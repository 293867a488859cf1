package io.millrace.jobs.internal;

import java.lang.reflect.Field;
import java.util.Collection;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.jspecify.annotations.Nullable;

/**
 * The job that a new JobManager has found in its high-availability store, with its models. In application mode Flink
 * runs {@code main} again all the same, and ends the job if that fails; but it discards the graph that {@code main}
 * builds. So a stand-in will do, which needs no job file, model or broker.
 *
 * @param name that of the job, by which Flink 2.3 matches it
 */
public record RecoveredJob(String name) {
    /** Flink has no API for this. If its fields are not where they were, this is empty, and the job is built anew. */
    public static Optional<RecoveredJob> of(StreamExecutionEnvironment env) {
        Optional<String> since23 = field(env, "jobIdManager")
                .flatMap(ids -> field(ids, "firstJobName"))
                .map(String::valueOf);
        Optional<String> before23 = field(env, "executorServiceLoader")
                .flatMap(executors -> field(executors, "submittedJobIds"))
                .filter(ids -> ids instanceof Collection<?> some && !some.isEmpty())
                .map(ids -> "recovered");
        return since23.or(() -> before23).map(RecoveredJob::new);
    }

    void resume(StreamExecutionEnvironment env) throws Exception {
        env.fromSequence(0, 0).uid("nothing").sinkTo(new DiscardingSink<>()).uid("nowhere");
        StreamGraph standIn = env.getStreamGraph();
        standIn.setJobName(name);
        env.execute(standIn);
    }

    private static Optional<Object> field(Object owner, String name) {
        return Stream.<Class<?>>iterate(owner.getClass(), Objects::nonNull, Class::getSuperclass)
                .flatMap(type -> Stream.of(type.getDeclaredFields()))
                .filter(field -> field.getName().equals(name) && field.trySetAccessible())
                .findFirst()
                .map(field -> valueOf(field, owner));
    }

    private static @Nullable Object valueOf(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("the field was made accessible", e);
        }
    }
}
