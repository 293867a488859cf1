package io.millrace.operators.internal;

import java.lang.reflect.Field;
import java.net.URLClassLoader;
import java.util.Map;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Undoes what would keep the classes of a job that has ended. They take some 20 MiB of metaspace, of which a stock
 * JobManager or TaskManager has 256.
 */
final class Unloading {
    private static final Logger LOG = LoggerFactory.getLogger(Unloading.class);

    private Unloading() {}

    /**
     * Takes a job's class loader from the threads that outlive the job. A thread inherits it from the task that makes
     * Flink start it, as those that clear the distributed cache do.
     */
    static void detachThreads(ClassLoader ended) {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (ended.equals(thread.getContextClassLoader())) {
                thread.setContextClassLoader(ended.getParent());
            }
        }
    }

    /**
     * Drops the type factories that earlier submissions registered for their own copies of a class. Flink keeps them
     * in a static map, with no way out, and a JobManager runs the {@code main} of each jar that comes through REST.
     */
    static void forgetEarlierFactories(Class<?> type) {
        try {
            Field factories = TypeExtractor.class.getDeclaredField("registeredTypeInfoFactories");
            factories.setAccessible(true);
            ((Map<?, ?>) factories.get(null)).keySet().removeIf(key -> isClosedCopy(key, type));
        } catch (ReflectiveOperationException e) {
            LOG.warn("Each submission will leave its classes in this process", e);
        }
    }

    /** Flink closes a submission's class loader when its {@code main} has returned, and it then finds nothing. */
    private static boolean isClosedCopy(Object key, Class<?> type) {
        return key instanceof Class<?> copy
                && copy.getName().equals(type.getName())
                && copy.getClassLoader() instanceof URLClassLoader loader
                && loader.findResource(type.getName().replace('.', '/') + ".class") == null;
    }
}
