package io.millrace.video.internal.ffmpeg;

import io.millrace.engine.internal.support.NativeLibraries;
import io.millrace.engine.internal.support.TemporaryFolder;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.bytedeco.ffmpeg.global.avcodec;
import org.bytedeco.ffmpeg.global.avformat;
import org.bytedeco.ffmpeg.global.avutil;
import org.bytedeco.ffmpeg.global.swresample;
import org.bytedeco.ffmpeg.global.swscale;
import org.bytedeco.javacpp.ClassProperties;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;

/**
 * Loads FFmpeg so that a job that has it in its jar leaves nothing behind. Left to itself, JavaCPP unpacks 60 MB into the
 * user's home folder under the jar's name, and Flink gives each submission's jar a new name.
 */
final class FfmpegLoader {
    /** Each after those that it links to. */
    private static final List<Class<?>> BINDINGS =
            List.of(Pointer.class, avutil.class, swresample.class, avcodec.class, avformat.class, swscale.class);

    /**
     * JavaCPP reads this once. By default it refuses to allocate in a process of four times its heap, as one with a large
     * model is, and it keeps a file open for good to check that.
     */
    private static final String MEMORY_LIMIT = "org.bytedeco.javacpp.maxphysicalbytes";

    private FfmpegLoader() {}

    /** Call it before any other use of FFmpeg. It leaves JavaCPP alone if the job's own code has used that already. */
    static void load() {
        synchronized (NativeLibraries.LOCK) {
            boolean isChosenByUser = System.getProperties().putIfAbsent(MEMORY_LIMIT, "0") != null;
            try {
                if (NativeLibraries.belongsToJob(Loader.class)
                        && NativeLibraries.canShare()
                        && Loader.getLoadedLibraries().isEmpty()) {
                    loadShared();
                }
                MethodHandles.lookup().ensureInitialized(Pointer.class);
            } catch (IOException | ReflectiveOperationException e) {
                throw new LinkageError("FFmpeg did not load: " + e, e);
            } finally {
                if (!isChosenByUser) {
                    System.clearProperty(MEMORY_LIMIT);
                }
            }
        }
    }

    private static void loadShared() throws IOException, ReflectiveOperationException {
        try (TemporaryFolder copies = new TemporaryFolder()) {
            Map<String, URL[]> places = searchResults();
            for (Class<?> binding : BINDINGS) {
                prepare(binding, copies.path(), places);
            }
            BINDINGS.forEach(Loader::load);
        }
    }

    /** Loads FFmpeg's own libraries, which JavaCPP then passes over, and points it to a copy of its JNI library. */
    private static void prepare(Class<?> binding, Path copies, Map<String, URL[]> places) throws IOException {
        ClassProperties properties = Loader.loadProperties(binding, Loader.loadProperties(), true);
        List<String> linked = new ArrayList<>(properties.get("platform.preload"));
        linked.addAll(properties.get("platform.link"));
        for (String name : linked) {
            if (places.putIfAbsent(name, new URL[0]) == null) {
                Optional<URL> library = inJar(binding, properties, name);
                if (library.isPresent()) {
                    NativeLibraries.loadOnce(library.get());
                }
            }
        }
        String name = properties.getProperty("platform.library");
        Optional<URL> jni = inJar(binding, properties, name);
        if (jni.isPresent()) {
            places.put(
                    name,
                    new URL[] {NativeLibraries.copy(jni.get(), copies).toUri().toURL()});
        }
    }

    private static Optional<URL> inJar(Class<?> binding, ClassProperties properties, String name) {
        return Stream.of(Loader.findLibrary(binding, properties, name))
                .filter(url -> url.getProtocol().equals("jar"))
                .findFirst();
    }

    /** Where JavaCPP remembers that it found each library. Its system properties would reach other jobs' JavaCPP too. */
    @SuppressWarnings("unchecked")
    private static Map<String, URL[]> searchResults() throws ReflectiveOperationException {
        Field found = Loader.class.getDeclaredField("foundLibraries");
        found.setAccessible(true);
        return (Map<String, URL[]>) found.get(null);
    }
}
