package io.millrace.engine.internal.store;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.Format;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.runtime.Probe;
import io.millrace.engine.internal.source.Folder;
import io.millrace.engine.internal.source.LocalFolder;
import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.internal.source.ModelSource;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Imports a model of any format, and checks that the runtime accepts its graph. */
public final class ModelCompiler {
    private static final long MAX_VALUE_BYTES = Integer.MAX_VALUE;

    private ModelCompiler() {}

    /** Reads a source model or an engine file, or throws a {@link ModelException}. */
    public static CompiledModel compile(ModelSource source, Limits limits) throws IOException {
        return source.read(location -> compileAt(location, limits));
    }

    private static CompiledModel compileAt(ModelLocation location, Limits limits) throws IOException {
        ModelLocation entry = entry(location);
        if (entry.folder() instanceof LocalFolder local) {
            local.trust(entry.name());
        }
        ModelFiles files = new ModelFiles(entry.folder(), limits);
        byte[] head = ModelFiles.head(files.path(entry.name()));
        if (EngineFile.matches(head) || entry.name().endsWith(EngineFile.EXTENSION)) {
            entry.folder().verify(files.opened());
            return EngineFile.read(files.path(entry.name()), limits);
        }
        Format format = Formats.of(entry.name(), head);
        ImportedModel imported = format.read(entry.name(), files);
        Graph graph = imported.graph().pruned();
        Map<String, String> metadata = new TreeMap<>(imported.metadata());
        SidecarMetadata.addTo(metadata, files);
        List<Path> aboveFolder = new ArrayList<>();
        boolean takesPicture = graph.inputs().stream().anyMatch(input -> input.rank() == 4);
        if (takesPicture && !HubConfig.addTo(metadata, entry.folder(), files)) {
            entry.folder().hubRoot().ifPresent(root -> {
                ModelFiles rootFiles = new ModelFiles(root, limits);
                HubConfig.addTo(metadata, root, rootFiles);
                aboveFolder.addAll(rootFiles.opened());
            });
        }
        List<Path> sources =
                Stream.concat(files.opened().stream(), aboveFolder.stream()).toList();
        entry.folder().verify(sources);
        // Where a model has both, `names` is the better: OpenVINO's own labels have lost their spaces.
        List<String> names = MetadataLabels.in(metadata);
        List<String> labels = names.isEmpty() ? imported.labels() : names;
        return new CompiledModel(id(sources), format.name(), checked(graph, limits), metadata, labels);
    }

    /** The graph with its outputs' types and shapes, once the runtime has accepted it and no value is too large. */
    public static Graph checked(Graph graph, Limits limits) {
        if (graph.outputs().isEmpty()) {
            throw new ModelException("the graph has no outputs");
        }
        Set<String> missing = graph.captures();
        if (!missing.isEmpty()) {
            throw new ModelException("the graph reads tensors that nothing writes: "
                    + missing.stream().limit(5).toList());
        }
        graph.inputs().forEach(input -> checkSize(input, limits.maxTensorBytes()));
        Map<String, TensorSpec> specs = Probe.specs(graph);
        List<TensorSpec> outputs = graph.outputs().stream()
                .map(output -> Optional.ofNullable(specs.get(output.name()))
                        .filter(spec -> spec.type() != DataType.UNDEFINED)
                        .orElseThrow(() -> new ModelException("the output '" + output.name() + "' is not a tensor")))
                .toList();
        outputs.forEach(output -> checkSize(output, limits.maxTensorBytes()));
        specs.values().forEach(spec -> checkSize(spec, MAX_VALUE_BYTES));
        return graph.withOutputs(outputs);
    }

    private static void checkSize(TensorSpec spec, long maxBytes) {
        if (spec.type().sizeBytes(Arrays.stream(spec.shape()).map(Math::abs).toArray()) > maxBytes) {
            throw new ModelException("the tensor " + spec + " is past the limit of " + maxBytes + " bytes");
        }
    }

    /** The entry file: the file that was named, or the only candidate in the folder that was named. */
    private static ModelLocation entry(ModelLocation named) throws IOException {
        if (named.folder().find(named.name()).isPresent()) {
            return named;
        }
        Folder folder = named.folder().child(named.name());
        for (String fixed : Formats.ALL.stream()
                .flatMap(format -> format.fixedEntries().stream())
                .toList()) {
            if (folder.find(fixed).isPresent()) {
                return new ModelLocation(folder, fixed);
            }
        }
        List<String> names = folder.list();
        Optional<String> newest = names.stream()
                .filter(name -> VersionNames.number(name) >= 0)
                .max(Comparator.comparingLong(VersionNames::number));
        if (newest.isPresent()) {
            return new ModelLocation(folder, newest.get());
        }
        List<String> entries = names.stream()
                .filter(name -> !name.startsWith(".")
                        && !SidecarMetadata.NAMES.contains(name)
                        && !HubConfig.NAMES.contains(name)
                        && Formats.isEntry(name))
                .toList();
        List<String> candidates = Formats.models(entries, new ModelFiles(folder, Limits.DEFAULT));
        if (candidates.size() == 1) {
            return entry(new ModelLocation(folder, candidates.get(0)));
        }
        if (!candidates.isEmpty()) {
            throw new ModelException("the folder holds several models; name one of " + candidates);
        }
        throw new ModelException(
                names.isEmpty() && !named.folder().list().contains(named.name())
                        ? named.folder().absence()
                        : "the folder holds no model file");
    }

    private static String id(List<Path> files) throws IOException {
        List<String> hashes = new ArrayList<>();
        for (Path file : files) {
            hashes.add(Sha256.of(file));
        }
        return "sha256:" + Sha256.ofHashes(hashes);
    }
}
