package io.millrace.engine.internal.support;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Loads native libraries for a job whose jar holds them, in a process that runs many such jobs.
 *
 * <p>Java ties a JNI library to one class loader, so each job needs its own copy of that thin layer. The large library
 * behind it is loaded once, for the life of the process, and the dynamic linker gives it to every copy by its soname.
 * Jobs share no class, so they meet in system properties.
 */
public final class NativeLibraries {
    /** A string literal is one object in the whole process. Hold it while a binding initialises. */
    public static final Object LOCK = "millrace.native";

    private static final String LOADED = "millrace.native.loaded.";
    private static final String PINNED = "millrace.native.pinned";

    private NativeLibraries() {}

    /** Whether a binding's classes are a job's own, and not on the process's class path. */
    public static boolean belongsToJob(Class<?> binding) {
        return !ClassLoader.getSystemClassLoader().equals(binding.getClassLoader());
    }

    /** It takes Linux's dynamic linker, and {@code java.lang} opened, as Flink's own configuration has it. */
    public static boolean canShare() {
        return System.getProperty("os.name").equals("Linux")
                && Runtime.class.getModule().isOpen("java.lang", NativeLibraries.class.getModule());
    }

    /** Loads a library that has no JNI functions, unless an earlier job has. It leaves no file. */
    public static void loadOnce(URL library) throws IOException {
        String loaded = LOADED + nameOf(library);
        if (!Boolean.getBoolean(loaded)) {
            load(library, Object.class);
            System.setProperty(loaded, "true");
        }
    }

    /** Loads a copy of a library, which is unloaded with its owner's class loader. It leaves no file. */
    public static void load(URL library, Class<?> owner) throws IOException {
        try (TemporaryFolder folder = new TemporaryFolder()) {
            // System.load would make this class the owner.
            Method load = Runtime.class.getDeclaredMethod("load0", Class.class, String.class);
            load.setAccessible(true);
            load.invoke(
                    Runtime.getRuntime(), owner, copy(library, folder.path()).toString());
        } catch (ReflectiveOperationException e) {
            @Nullable Throwable reason = e instanceof InvocationTargetException ? e.getCause() : e;
            throw new LinkageError(String.valueOf(reason), reason);
        }
    }

    /** Copies a library out of its jar, and does not keep the jar open. */
    public static Path copy(URL library, Path folder) throws IOException {
        Path file = folder.resolve(nameOf(library)).toAbsolutePath();
        URLConnection connection = library.openConnection();
        connection.setUseCaches(false);
        try (InputStream bytes = connection.getInputStream()) {
            Files.copy(bytes, file);
        }
        return file;
    }

    /**
     * For a job that cannot share, and whose classes will so stay in the process for good.
     *
     * @throws ModelException if such jobs have nearly filled the metaspace, since Flink ends a process that runs out
     */
    public static void admitPinnedJob() {
        int pinned = Integer.getInteger(PINNED, 0);
        if (pinned > 0 && isMetaspaceShort()) {
            throw new ModelException(pinned + " earlier jobs have left their copies of ONNX Runtime in this process,"
                    + " and its metaspace is nearly full. Restart it; then move ONNX Runtime's jar from the job's jar"
                    + " to Flink's lib/ folder, as for millrace-jobs-slim.jar");
        }
        System.setProperty(PINNED, String.valueOf(pinned + 1));
    }

    private static boolean isMetaspaceShort() {
        // Only a full collection unloads the classes of jobs that have ended.
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace"))
                .map(MemoryPoolMXBean::getUsage)
                .anyMatch(usage -> usage.getMax() > 0 && usage.getUsed() > usage.getMax() / 4 * 3);
    }

    private static String nameOf(URL library) {
        return library.getPath().substring(library.getPath().lastIndexOf('/') + 1);
    }
}
