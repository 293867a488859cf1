package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The server's side of one model's download. Paths are relative to the repository's root, and are not encoded. */
sealed interface Repository permits HubRepository, WebRepository {
    /** The file or folder that the user named. */
    String modelPath();

    /** Identifies the user's location across changes of its password and signature. It may still hold secrets. */
    String cacheKey();

    /**
     * The file, up to date in the cache. Empty only if the server says that there is none.
     *
     * @throws RefusedException if it will not say
     */
    Optional<Path> download(String path) throws IOException;

    /** The names in a folder. Empty if there is no such folder, or the server has no listings. */
    default List<String> list(String folder) throws IOException {
        return List.of();
    }

    /** Whether the user has forbidden requests. */
    default boolean isOffline() {
        return false;
    }

    /** Whether the location has a signature, which usually grants access to the named file and to no other. */
    default boolean isSigned() {
        return false;
    }

    /** What the user can do about a refusal. */
    String accessHint();

    static String encodePath(String path) {
        return URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    }
}
