package io.millrace.engine;

import io.millrace.engine.internal.analysis.Profile;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.pass.shape.ExtractSubgraph;
import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.internal.source.ModelSource;
import io.millrace.engine.internal.store.CompiledModel;
import io.millrace.engine.internal.store.EngineFile;
import io.millrace.engine.internal.store.ModelCompiler;
import io.millrace.engine.internal.support.Sha256;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A model that has been read and checked, but not yet loaded. It is immutable and holds no native memory.
 *
 * <pre>{@code
 * try (Engine engine = Model.read("mobilenet.onnx").load()) {
 *     Map<String, Tensor> outputs = engine.run(Map.of("input", tensor));
 * }
 * }</pre>
 */
public final class Model {
    private final String name;
    private final CompiledModel compiled;
    private final String variant;

    private Model(String name, CompiledModel compiled, String variant) {
        this.name = name;
        this.compiled = compiled;
        this.variant = variant;
    }

    /**
     * Reads ONNX, OpenVINO IR, TensorFlow.js, Core ML or an engine file.
     *
     * @param location a file or folder, an {@code https://} URL, or {@code hf://owner/repo/path[@revision]}
     * @throws ModelException if it is missing, damaged or not supported
     */
    public static Model read(String location) {
        return read(location, Limits.DEFAULT);
    }

    public static Model read(Path path) {
        return read(path.toString(), () -> ModelLocation.of(path), Limits.DEFAULT);
    }

    public static Model read(String location, Limits limits) {
        return read(location, () -> ModelLocation.parse(location), limits);
    }

    /**
     * Reads from wherever the location leads, under the name that the user typed.
     *
     * @hidden
     */
    @Internal
    public static Model read(String typed, Supplier<ModelSource> location, Limits limits) {
        String name = ModelLocation.redacted(typed);
        try {
            return new Model(name, ModelCompiler.compile(location.get(), limits), "");
        } catch (ModelException | InvalidPathException e) {
            throw new ModelException(name + ": " + e.getMessage(), e);
        } catch (IOException e) {
            throw new ModelException(name + ": cannot be read: " + e, e);
        }
    }

    /** Where the model was read from, for messages. */
    public String name() {
        return name;
    }

    /** The hash that results carry, such as {@code sha256:9f2c…}. An engine file has that of its source. */
    public String id() {
        return compiled.id();
    }

    /** The format that the model was first read from. */
    public String format() {
        return compiled.format();
    }

    public List<TensorSpec> inputs() {
        return graph().inputs();
    }

    public List<TensorSpec> outputs() {
        return graph().outputs();
    }

    /** Class names by number. Empty where the model has none. */
    public List<String> labels() {
        return compiled.labels();
    }

    /** What the model and the metadata files beside it say, under their makers' keys. */
    public Map<String, String> metadata() {
        return compiled.metadata();
    }

    /**
     * The part of the model between named tensors.
     *
     * @param from tensors that become inputs; an original input stays where it is still needed
     * @param to tensors that become the outputs; empty to keep the model's own
     */
    public Model cut(List<String> from, List<String> to) {
        try {
            return derived("cut " + from + " " + to, ExtractSubgraph.apply(graph(), from, to));
        } catch (ModelException e) {
            throw refusal(String.valueOf(e.getMessage()));
        }
    }

    /** Writes the engine file, atomically. The same model gives the same bytes. */
    public void save(Path file) throws IOException {
        EngineFile.write(compiled, file);
    }

    public Engine load() {
        return load(EngineOptions.DEFAULT);
    }

    /** Loads the model into native memory and warms it up. */
    public Engine load(EngineOptions options) {
        try {
            return new Engine(this, options);
        } catch (ModelException e) {
            throw new ModelException(name + ": " + e.getMessage(), e);
        }
    }

    /**
     * Where the time of a run goes. The inputs are taken as {@link Engine#run} takes them.
     *
     * @hidden
     */
    @Internal
    public Profile profile(EngineOptions options, Map<String, Tensor> inputs, int runs) throws IOException {
        return Profile.of(graph(), options, new Signature(inputs()).fit(inputs), runs);
    }

    /** An exception that names this model before the reason, for a task that cannot use it. */
    public ModelException refusal(String reason) {
        return new ModelException(name + ": " + reason);
    }

    /**
     * The graph, before any rewrite at load.
     *
     * @hidden
     */
    @Internal
    public Graph graph() {
        return compiled.graph();
    }

    /**
     * Another model, whose answers differ from this one's. Its id follows from this one's and the change.
     *
     * @hidden
     */
    @Internal
    public Model derived(String change, Graph graph) {
        String id = "sha256:" + Sha256.of(id() + "\n" + change);
        return new Model(name, new CompiledModel(id, format(), graph, metadata(), labels()), "");
    }

    /**
     * The same model with its graph rewritten for a task. Equal rewrites must be given equal names.
     *
     * @hidden
     */
    @Internal
    public Model rewritten(String rewrite, Graph graph) {
        return new Model(name, compiled.withGraph(graph), variant + "/" + rewrite);
    }

    /**
     * Equal for models that load into the same engine.
     *
     * @hidden
     */
    @Internal
    public String loadKey() {
        return id() + variant;
    }
}
