package io.millrace.engine.internal.runtime;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtLoggingLevel;
import io.millrace.engine.internal.support.NativeLibraries;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Starts ONNX Runtime so that a job that has it in its jar leaves nothing behind. Left to itself, the runtime unpacks
 * its libraries for each job, and adds a shutdown hook that keeps all the job's classes.
 */
final class OrtLoader {
    private static final List<String> SKIP_LOADING =
            List.of("onnxruntime.native.onnxruntime.skip", "onnxruntime.native.onnxruntime4j_jni.skip");

    private OrtLoader() {}

    static OrtEnvironment start() throws IOException, ReflectiveOperationException {
        synchronized (NativeLibraries.LOCK) {
            // Under the lock too, or it could see the properties that a job sets for its own copy.
            if (!NativeLibraries.belongsToJob(OrtEnvironment.class)) {
                return environment();
            }
            URL runtime = library("onnxruntime");
            URL binding = library("onnxruntime4j_jni");
            // A GPU build loads its providers later, from files beside the runtime's own.
            if (runtime == null
                    || binding == null
                    || library("onnxruntime_providers_shared") != null
                    || !NativeLibraries.canShare()
                    || isArrangedByUser()) {
                NativeLibraries.admitPinnedJob();
                return environment();
            }
            NativeLibraries.loadOnce(runtime);
            NativeLibraries.load(binding, OrtEnvironment.class);
            return environmentWithoutTraces();
        }
    }

    /** The native environment is one for the process, which ends with it, so no job has to release it. */
    private static OrtEnvironment environmentWithoutTraces() throws IOException, ReflectiveOperationException {
        Thread thread = Thread.currentThread();
        ClassLoader context = thread.getContextClassLoader();
        // The hook's thread inherits this loader, which tells it from those that others add meanwhile.
        ClassLoader mark = new ClassLoader(context) {};
        SKIP_LOADING.forEach(property -> System.setProperty(property, "true"));
        thread.setContextClassLoader(mark);
        try {
            OrtEnvironment environment = environment();
            for (Thread hook : shutdownHooks()) {
                if (mark.equals(hook.getContextClassLoader())) {
                    Runtime.getRuntime().removeShutdownHook(hook);
                }
            }
            Class<?> loader = Class.forName("ai.onnxruntime.OnnxRuntime", false, OrtEnvironment.class.getClassLoader());
            Path unused = (Path) staticField(loader, "tempDirectory");
            // It holds files only if the job's own code has started the runtime before us.
            try (var files = Files.list(unused)) {
                if (files.findAny().isEmpty()) {
                    Files.delete(unused);
                }
            }
            return environment;
        } finally {
            thread.setContextClassLoader(context);
            SKIP_LOADING.forEach(System::clearProperty);
        }
    }

    private static OrtEnvironment environment() {
        return OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
    }

    /** Whether the runtime's own properties say where its libraries are. */
    private static boolean isArrangedByUser() {
        return System.getProperties().stringPropertyNames().stream()
                .anyMatch(name -> name.startsWith("onnxruntime.native."));
    }

    private static List<Thread> shutdownHooks() throws ReflectiveOperationException {
        Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
        synchronized (registry) {
            return ((Map<?, ?>) staticField(registry, "hooks"))
                    .keySet().stream().map(Thread.class::cast).toList();
        }
    }

    private static Object staticField(Class<?> owner, String name) throws ReflectiveOperationException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(null);
    }

    private static @Nullable URL library(String name) {
        String processor = System.getProperty("os.arch").replace("amd64", "x64");
        return OrtEnvironment.class.getResource("native/linux-" + processor + "/lib" + name + ".so");
    }
}
