package io.millrace.engine.internal.source;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.support.Sha256;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Downloads a model's files as its importer asks for them, and then decides whether they may be used. The importer goes
 * on without a file that the server refuses, because only the complete set shows whether a pin makes that safe.
 */
final class ModelDownload implements RemoteFolder.Files {
    private static final Logger LOG = LoggerFactory.getLogger(ModelDownload.class);

    private final Repository repository;
    private final String pin;
    private final DownloadCache cache;
    private final Set<String> requested = new HashSet<>();
    private final Map<String, Path> files = new LinkedHashMap<>();
    private final Map<String, List<String>> listings = new HashMap<>();
    private final Map<String, String> refusals = new LinkedHashMap<>();
    private @Nullable ModelException failure;
    private boolean verified;
    private String actual = "";

    ModelDownload(Repository repository, String pin, DownloadCache cache) {
        this.repository = repository;
        this.pin = pin;
        this.cache = cache;
    }

    @Override
    public Optional<Path> find(String path) {
        if (requested.add(path)) {
            try {
                repository.download(path).ifPresent(file -> {
                    if (files.isEmpty()) {
                        // What was refused so far were guesses at the name of a folder's model.
                        refusals.clear();
                    }
                    files.put(path, file);
                });
            } catch (IOException e) {
                note(path, e);
            }
        }
        return Optional.ofNullable(files.get(path));
    }

    @Override
    public List<String> list(String folder) {
        try {
            if (!listings.containsKey(folder)) {
                listings.put(folder, repository.list(folder));
            }
        } catch (IOException e) {
            note("the listing of /" + folder, e);
        }
        return listings.getOrDefault(folder, List.of());
    }

    @Override
    public void verify(List<Path> opened) throws IOException {
        if (failure != null) {
            throw failure;
        }
        verified = true;
        List<String> hashes = opened.stream().map(DownloadCache::sha256Of).toList();
        actual = Sha256.ofHashes(hashes);
        if (pin.isEmpty()) {
            requireNoRefusals(opened);
        } else if (!actual.equals(pin) && hashes.contains(pin)) {
            throw new ModelException("the pin covers only one of the model's files, which are " + names(opened)
                    + ". If you trust them all, end the location in #sha256=" + actual);
        } else if (!actual.equals(pin)) {
            cache.discard();
            throw new ModelException((refusals.isEmpty() ? "" : refusal() + ". Without that, ") + "the download of "
                    + names(opened) + " does not match its pin, and was discarded. Its pin would be #sha256=" + actual);
        }
    }

    /**
     * The reason that the importer failed, if it was the server's or the network's fault.
     *
     * @throws ModelException if it was the model's
     */
    ModelException explain(ModelException symptom) throws IOException {
        if (failure != null) {
            return failure;
        } else if (!verified && !refusals.isEmpty()) {
            return new ModelException(refusal());
        } else if (!verified && !pin.isEmpty() && !files.isEmpty() && !hasPinnedFile()) {
            cache.discard();
            throw new ModelException(
                    symptom.getMessage() + "\nThe download may not be the pinned one, and was discarded.", symptom);
        }
        throw symptom;
    }

    /** The pin that the files have, once they are verified. */
    String actualPin() {
        return actual;
    }

    Snapshot snapshot() {
        return new Snapshot(files, listings);
    }

    /** A signature for one object says nothing about its folder, so such a URL names a model of that file alone. */
    private void requireNoRefusals(List<Path> opened) {
        if (refusals.isEmpty()) {
            return;
        }
        if (repository.isSigned() && refusals.size() == requested.size() - 1) {
            LOG.warn(
                    "The URL's signature opens only {}, so any metadata files beside it are not read",
                    repository.modelPath());
            return;
        }
        failure = new ModelException(refusal() + ". If the model has no such file, and consists of " + names(opened)
                + ", end its location in #sha256=" + actual);
        throw failure;
    }

    private boolean hasPinnedFile() {
        return files.values().stream().map(DownloadCache::sha256Of).anyMatch(pin::equals);
    }

    private void note(String what, IOException e) {
        if (e instanceof RefusedException) {
            refusals.put(what, String.valueOf(e.getMessage()));
            return;
        }
        failure = new ModelException("cannot download " + what + ": " + e, e);
        throw failure;
    }

    private String refusal() {
        Map.Entry<String, String> first = refusals.entrySet().iterator().next();
        return "the server refuses " + first.getKey() + " (" + first.getValue() + "); " + repository.accessHint();
    }

    private String names(List<Path> opened) {
        List<String> names = files.keySet().stream()
                .filter(path -> opened.contains(files.get(path)))
                .toList();
        return names.stream().limit(5).collect(Collectors.joining(", "))
                + (names.size() > 5 ? " and " + (names.size() - 5) + " more" : "");
    }
}
