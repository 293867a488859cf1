package io.millrace.operators.internal;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.source.Cache;
import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.internal.store.EngineFile;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.engine.internal.task.Leases;
import io.millrace.engine.task.TaskContext;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.internal.flink.FlinkRuntime;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * What a function carries in place of its models: their names in the distributed cache, or the folder to watch.
 *
 * @param settings with no secret in their location, since they are in the job graph
 * @param versions the folder of numbered engine files; null for a single model
 * @param cached the names of the shipped engine files: the main model's, and the others' by the locations that
 *     the task asks for
 */
public record ModelHandle(
        ModelSettings settings, org.apache.flink.core.fs.@Nullable Path versions, Map<String, String> cached)
        implements Serializable {
    /** The key of the main model in {@code cached}, which is no location. */
    private static final String MAIN = "";

    /** A login that has a password, or a query. A name alone before the at sign is none: Azure has a container there. */
    private static final Pattern SECRET = Pattern.compile("(?<=://)[^\\s/:]*:(?!\\d+/)\\S*@|(\\?|%3F)[\\w-]+=\\S*");

    /** Makes what serves records, such as a predictor. It loads through the context, and closes the leases if it fails. */
    public interface Opener<S> {
        S open(TaskContext context, Leases leases);
    }

    /** Puts a local file into a job's distributed cache under a name. */
    public interface DistributedCache {
        void register(String name, URI file);
    }

    public static DistributedCache cacheOf(StreamExecutionEnvironment env) {
        return (name, file) -> FlinkRuntime.cacheFile(env, name, file);
    }

    /**
     * On the client: compiles the models, tries the opener on them, and ships their engine files.
     *
     * @param others as in {@link RedactedTask#otherModels}
     * @throws ModelException if a model cannot be read, or the opener refuses it
     */
    public static ModelHandle ship(
            ModelSettings settings, Map<String, String> others, Opener<?> opener, DistributedCache cache) {
        try {
            return compileAndShip(settings, others, opener, cache);
        } catch (ModelException e) {
            // One of Flink's file systems may quote a URI as it was given, in any of the causes.
            boolean secret = Stream.concat(Stream.of(settings.location()), others.values().stream())
                    .anyMatch(ModelHandle::isFileSystemUriWithSecret);
            throw secret
                    ? new ModelException(
                            SECRET.matcher(String.valueOf(e.getMessage())).replaceAll(""))
                    : e;
        }
    }

    private static ModelHandle compileAndShip(
            ModelSettings settings, Map<String, String> others, Opener<?> opener, DistributedCache cache) {
        ModelSettings redacted = settings.redacted();
        try (TemporaryFolder copies = new TemporaryFolder()) {
            Map<String, Model> models = new LinkedHashMap<>();
            others.forEach((asked, location) -> models.put(asked, read(location, copies, settings.limits())));
            Consumer<Model> trial = main -> tryOut(opener, main, models, settings);

            org.apache.flink.core.fs.Path folder = inFileSystem(settings.location());
            List<VersionFile> versions = folder == null ? List.of() : VersionFile.in(folder);
            if (versions.isEmpty()) {
                Model main = read(settings.location(), copies, settings.limits());
                trial.accept(main);
                models.put(MAIN, main);
            } else if (isFileSystemUriWithSecret(settings.location())) {
                throw new ModelException(redacted.location() + ": the TaskManagers watch a folder of versions, so its"
                        + " password or signature would be in the job graph; take that out of the URI, and put the"
                        + " credentials in the file system's own configuration");
            } else {
                tryUntilOneWorks(
                        versions,
                        file -> trial.accept(FlinkFolder.read(file.path(), copies.path(), settings.limits())));
            }

            Map<String, String> cached = new HashMap<>();
            for (Map.Entry<String, Model> model : models.entrySet()) {
                // The cache drops a file's own name, so each model travels as one engine file.
                String name = model.getValue().id().replace(':', '-') + EngineFile.EXTENSION;
                Path file = Cache.forShipping(name);
                model.getValue().save(file);
                cache.register(name, file.toUri());
                cached.put(model.getKey(), name);
            }
            return new ModelHandle(redacted, versions.isEmpty() ? null : folder, cached);
        } catch (IOException e) {
            throw new ModelException(redacted.location() + ": cannot be made ready for the job: " + e.getMessage(), e);
        }
    }

    /** In a subtask: the main model, where it is not a folder of versions. */
    Model main(Slot slot) {
        return shipped(settings.location(), listed(cached, MAIN), slot);
    }

    /** In a subtask: one of the task's other models. */
    Model other(String location, Slot slot) {
        return shipped(location, listed(cached, location), slot);
    }

    private Model shipped(String location, String name, Slot slot) {
        return Model.read(location, () -> ModelLocation.of(slot.cachedFile(name)), settings.limits());
    }

    /** The client may have no GPU, and needs no speed. */
    private static void tryOut(Opener<?> opener, Model main, Map<String, Model> others, ModelSettings settings) {
        EngineOptions options =
                settings.options().withDevice(EngineOptions.Device.CPU, 0).withOptimize(EngineOptions.Optimize.NONE);

        try (Leases leases = new Leases(Leases.EngineProvider.UNSHARED)) {
            opener.open(leases.context(main, location -> listed(others, location), options, settings.limits()), leases);
        }
    }

    private static <T> T listed(Map<String, T> models, String location) {
        return Optional.ofNullable(models.get(location))
                .orElseThrow(() ->
                        new ModelException("the task asked for a model that it does not list among its other models"));
    }

    /** Throws the newest version's refusal if no version passes. */
    private static void tryUntilOneWorks(List<VersionFile> versions, Consumer<VersionFile> trial) {
        List<ModelException> refusals = new ArrayList<>();
        for (VersionFile file : versions) {
            try {
                trial.accept(file);
                return;
            } catch (ModelException e) {
                refusals.add(e);
            }
        }
        throw refusals.get(0);
    }

    private static boolean isFileSystemUriWithSecret(String location) {
        return ModelLocation.isForFileSystem(location)
                && SECRET.matcher(location).find();
    }

    private static Model read(String location, TemporaryFolder copies, Limits limits) {
        return ModelLocation.isForFileSystem(location)
                ? FlinkFolder.read(new org.apache.flink.core.fs.Path(location), copies.path(), limits)
                : Model.read(location, limits);
    }

    private static org.apache.flink.core.fs.@Nullable Path inFileSystem(String location) {
        if (ModelLocation.isPath(location)) {
            return org.apache.flink.core.fs.Path.fromLocalFile(new File(location).getAbsoluteFile());
        }
        return ModelLocation.isForFileSystem(location) ? new org.apache.flink.core.fs.Path(location) : null;
    }
}
