package io.millrace.operators.internal.flink;

import java.lang.reflect.Field;
import java.net.URLClassLoader;
import java.util.Map;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.util.FlinkUserCodeClassLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes the references that would leak the class loader of a job that has ended. Its classes take some 20 MiB of
 * metaspace, and a default JobManager or TaskManager has 256 MiB.
 */
public final class ClassLoaderLeaks {
    private static final Logger LOG = LoggerFactory.getLogger(ClassLoaderLeaks.class);

    private ClassLoaderLeaks() {}

    /**
     * Resets the context class loader of threads that outlive the job. Flink's threads, such as those that clean up the
     * distributed cache, inherit it from the task that first needs them. It also ends the thread that JavaCPP starts
     * when the job's own copy of it loads FFmpeg, which lets its JNI libraries be unloaded too.
     */
    public static void detachThreads(ClassLoader ended) {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (ended.equals(thread.getContextClassLoader())) {
                thread.setContextClassLoader(ended.getParent());
            } else if (thread.getName().equals("JavaCPP Deallocator") && isDefinedBy(ended, thread.getClass())) {
                thread.interrupt();
            }
        }
    }

    /** Flink hands out a wrapper of the loader that defines a job's classes. */
    private static boolean isDefinedBy(ClassLoader job, Class<?> type) {
        try {
            return type.getClassLoader() instanceof FlinkUserCodeClassLoader
                    && job.loadClass(type.getName()).equals(type);
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /**
     * Drops the type factories that earlier submissions registered for their own copies of a class. Flink keeps them
     * in a static map, with no way to remove one, and a JobManager runs the {@code main} of each jar that comes through REST.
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
