package io.millrace.operators.internal.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.tensor.Tensor;
import io.millrace.operators.internal.TensorType;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.util.ChildFirstClassLoader;
import org.apache.flink.util.FlinkUserCodeClassLoaders;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

class ClassLoaderLeaksTest {
    /** Loads our classes again, as Flink does for each submission. */
    private static URLClassLoader submission() {
        URL[] jar = Stream.of(Tensor.class, TensorType.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        return new ChildFirstClassLoader(jar, ClassLoaderLeaksTest.class.getClassLoader(), new String[0], error -> {});
    }

    private static Class<?> registerTensor(ClassLoader submission) throws ReflectiveOperationException {
        submission.loadClass(TensorType.class.getName()).getMethod("register").invoke(null);
        return submission.loadClass(Tensor.class.getName());
    }

    @Test
    void flinkForgetsTheTensorTypeOfAnEndedSubmissionAndKeepsThatOfALiveOne() throws Exception {
        try (URLClassLoader live = submission();
                URLClassLoader next = submission()) {
            Class<?> kept = registerTensor(live);
            Class<?> forgotten;
            try (URLClassLoader ended = submission()) {
                forgotten = registerTensor(ended);
            }
            registerTensor(next);

            assertThat(TypeExtractor.getTypeInfoFactory(forgotten)).isNull();
            assertThat(TypeExtractor.getTypeInfoFactory(kept)).isNotNull();
        }
    }

    @Test
    void theThreadOfAJobsOwnJavaCppEndsWithTheJob() throws Exception {
        URL[] jar = {Pointer.class.getProtectionDomain().getCodeSource().getLocation()};
        // With the check for leaks, as by default, this is a wrapper of the loader that defines the classes.
        try (URLClassLoader job = FlinkUserCodeClassLoaders.childFirst(
                jar, getClass().getClassLoader(), new String[0], error -> {}, true)) {
            ClassLoader defining =
                    Class.forName(Pointer.class.getName(), true, job).getClassLoader();
            Thread thread = Thread.getAllStackTraces().keySet().stream()
                    .filter(candidate -> defining.equals(candidate.getClass().getClassLoader()))
                    .findAny()
                    .orElseThrow();

            ClassLoaderLeaks.detachThreads(job);
            thread.join(60_000);

            assertThat(thread.isAlive()).isFalse();
        }
    }

    @Test
    void aPoolsThreadLosesTheLoaderOfTheJobThatEndedAndOfNoOther() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        try (URLClassLoader job = submission();
                URLClassLoader other = submission()) {
            Thread thread = pool.submit(Thread::currentThread).get();
            thread.setContextClassLoader(job);

            ClassLoaderLeaks.detachThreads(other);
            assertThat(thread.getContextClassLoader()).isSameAs(job);
            ClassLoaderLeaks.detachThreads(job);
            assertThat(thread.getContextClassLoader()).isSameAs(job.getParent());
        } finally {
            pool.shutdown();
        }
    }
}
