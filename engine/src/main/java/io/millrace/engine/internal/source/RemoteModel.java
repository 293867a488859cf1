package io.millrace.engine.internal.source;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A model on a web server or on the hub. It is read either wholly from the server or wholly from the cache's snapshot
 * of an earlier download, so that files of two versions are never mixed.
 *
 * @param pin the hash that the model's files must have together, or empty
 */
record RemoteModel(Repository repository, String pin, DownloadCache cache) implements ModelSource {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteModel.class);
    private static final Pattern PINNED = Pattern.compile("(?is)(.*)#sha256=(\\p{XDigit}{64})");
    private static final Pattern MISTYPED_PIN = Pattern.compile("(?i)#(sha|md5)[^/]*$");

    /** Parses a URL or a hub name, which may end in {@code #sha256=HASH}. Nothing is requested yet. */
    static RemoteModel parse(String text, Environment environment, Http http, DownloadCache cache) {
        Matcher pinned = PINNED.matcher(text);
        String pin = pinned.matches() ? pinned.group(2).toLowerCase(Locale.ROOT) : "";
        String location = pin.isEmpty() ? text : pinned.group(1);
        if (MISTYPED_PIN.matcher(location).find()) {
            throw new ModelException("a pin is #sha256= and 64 hexadecimal digits, at the end of the location");
        }
        Repository repository = location.regionMatches(true, 0, "hf:", 0, 3)
                ? new HubRepository(location, environment, http, cache)
                : new WebRepository(location, !pin.isEmpty(), http, cache);
        return new RemoteModel(repository, pin, cache);
    }

    @Override
    public <T> T read(Reader<T> reader) throws IOException {
        String key = repository.cacheKey() + "#" + pin;
        if (!pin.isEmpty() || repository.isOffline()) {
            Optional<Snapshot> cached = cache.snapshot(key);
            if (cached.isPresent()) {
                return reader.read(locate(cached.get()));
            }
            if (repository.isOffline()) {
                throw new ModelException("it is not in the cache, and HF_HUB_OFFLINE forbids a download");
            }
        }
        ModelDownload download = new ModelDownload(repository, pin, cache);
        try {
            T model = reader.read(locate(download));
            cache.save(key, download.snapshot());
            // So that a pin which is added later needs no server.
            cache.save(repository.cacheKey() + "#" + download.actualPin(), download.snapshot());
            return model;
        } catch (ModelException e) {
            ModelException failure = download.explain(e);
            Snapshot cached = cache.snapshot(key).orElseThrow(() -> failure);
            LOG.warn("Using a model's cached copy: {}", failure.getMessage());
            return reader.read(locate(cached));
        } finally {
            cache.trim();
        }
    }

    private ModelLocation locate(RemoteFolder.Files files) {
        String path = repository.modelPath();
        int nameStart = path.lastIndexOf('/') + 1;
        return new ModelLocation(
                new RemoteFolder(files, path.substring(0, nameStart), repository instanceof HubRepository),
                path.substring(nameStart));
    }
}
