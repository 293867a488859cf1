package io.millrace.engine.testing;

import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.internal.runtime.Session;
import io.millrace.engine.internal.store.CompiledModel;
import io.millrace.engine.internal.store.ModelCompiler;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.platform.commons.support.ReflectionSupport;

/** Tiny arithmetic models, whose answers follow from mathematics. */
public final class Models {
    private Models() {}

    /** {@code y = factor * x}, for {@code x float32[1, n]}. */
    public static Graph scaling(float factor) {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String x = graph.input(TensorSpec.of("x", DataType.FLOAT32, 1, -1));
        graph.output(graph.add("Mul", x, graph.scalar(factor)), TensorSpec.unknown("y"));
        return graph.build();
    }

    /** Loops {@code n int64[]} times, so that a record chooses how long it takes; {@code y = n}. */
    public static Graph counting() {
        GraphBuilder graph = new GraphBuilder(Opsets.IMPORTED);
        String n = graph.input(TensorSpec.of("n", DataType.INT64));
        GraphBuilder body = graph.subgraph();
        body.input(TensorSpec.of("turn", DataType.INT64));
        body.output(body.input(TensorSpec.of("going", DataType.BOOL)));
        body.output(body.add("Add", body.input(TensorSpec.of("sum", DataType.INT64)), body.scalar(DataType.INT64, 1)));
        String sum = graph.node("Loop", n, graph.scalar(DataType.BOOL, 1), graph.scalar(DataType.INT64, 0))
                .with("body", body.build())
                .output();
        graph.output(sum, TensorSpec.of("y", DataType.INT64));
        return graph.build();
    }

    /** Writes a graph as an ONNX file. Large weights go beside it, so give each such graph a folder. */
    public static Path write(Graph graph, Map<String, String> metadata, Path file) {
        try {
            Files.createDirectories(file.getParent());
            new OnnxWriter(graph, metadata).write(file);
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Path write(Graph graph, Path file) {
        return write(graph, Map.of(), file);
    }

    /** A graph as a model, with no file. */
    public static Model of(Graph graph, Map<String, String> metadata, List<String> labels) {
        Graph checked = ModelCompiler.checked(graph, Limits.DEFAULT);
        CompiledModel compiled = new CompiledModel("test:" + UUID.randomUUID(), "ONNX", checked, metadata, labels);
        return ReflectionSupport.newInstance(Model.class, "test model", compiled, "");
    }

    public static Model of(Graph graph) {
        return of(graph, Map.of(), List.of());
    }

    /** Runs a graph once, untouched by any pass. */
    public static Map<String, Tensor> run(Graph graph, Map<String, Tensor> inputs) {
        try (Session session = Session.open(graph, EngineOptions.DEFAULT)) {
            return session.run(inputs);
        }
    }

    /** Values between -1 and 1. */
    public static Tensor random(Random random, long... shape) {
        float[] values = new float[(int) DataType.UINT8.sizeBytes(shape)];
        for (int i = 0; i < values.length; i++) {
            values[i] = random.nextFloat() * 2 - 1;
        }
        return Tensor.of(values, shape);
    }

    /** The relative L2 error; infinite where the shapes differ or a value is not finite. */
    public static double error(Tensor expected, Tensor actual) {
        if (!Arrays.equals(expected.shape(), actual.shape())) {
            return Double.POSITIVE_INFINITY;
        }
        double difference = 0;
        double norm = 0;
        for (int i = 0; i < expected.count(); i++) {
            difference += Math.pow(actual.getDouble(i) - expected.getDouble(i), 2);
            norm += Math.pow(expected.getDouble(i), 2);
        }
        double error = Math.sqrt(difference) / Math.max(Math.sqrt(norm), 1e-3);
        return Double.isFinite(error) ? error : Double.POSITIVE_INFINITY;
    }
}
