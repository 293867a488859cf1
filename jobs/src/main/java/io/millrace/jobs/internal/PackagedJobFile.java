package io.millrace.jobs.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.store.VersionNames;
import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.JobFile;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.function.Predicate;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * A job file inside a jar, for a platform that takes a jar and nothing else. What it names is unpacked beside it.
 *
 * @param entry its path in the jar
 * @param copies a local folder that lasts until the job has been defined
 */
record PackagedJobFile(URL resource, String entry, Path copies) implements JobFile {
    static final String SCHEME = "classpath:";

    @Override
    public String name() {
        return SCHEME + entry;
    }

    @Override
    public Path text() {
        Path file = copies.resolve(entry);
        unpack(file::equals);
        return file;
    }

    /** A model may be a folder, or have files beside it. A folder of versions cannot change here, so it is its newest. */
    @Override
    public String locate(String path) {
        Path named = copies.resolve(entry).resolveSibling(path).normalize();
        unpack(file -> file.startsWith(named)
                || named.resolveSibling(file.getFileName()).equals(file));
        return Stream.ofNullable(named.toFile().list())
                .flatMap(Stream::of)
                .filter(name -> VersionNames.number(name) >= 0)
                .max(Comparator.comparingLong(VersionNames::number))
                .map(named::resolve)
                .orElse(named)
                .toString();
    }

    private void unpack(Predicate<Path> wanted) {
        try {
            if (!(resource.openConnection() instanceof JarURLConnection connection)) {
                throw new JobException(name() + ": is not in a jar; give its path");
            }
            connection.setUseCaches(false);
            try (JarFile jar = connection.getJarFile()) {
                for (JarEntry one : Collections.list(jar.entries())) {
                    Path file = copies.resolve(one.getName()).normalize();
                    if (!one.isDirectory() && file.startsWith(copies) && wanted.test(file) && !Files.exists(file)) {
                        Files.createDirectories(requireNonNull(file.getParent()));
                        try (InputStream bytes = jar.getInputStream(one)) {
                            Files.copy(bytes, file);
                        }
                    }
                }
            }
        } catch (IOException e) {
            throw new JobException(name() + ": cannot be unpacked: " + e, e);
        }
    }
}
