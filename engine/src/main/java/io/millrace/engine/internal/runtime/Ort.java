package io.millrace.engine.internal.runtime;

import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.TensorInfo;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.onnx.OnnxWriter;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Loads the native library, and translates between its types, options and errors and ours. */
final class Ort {
    private static final Pattern NOISE = Pattern.compile(String.join(
            "|",
            "Error code - \\w+ - message: ",
            "Load model from \\S+ failed:",
            "\\S*onnxruntime\\S*\\.(cc|h):\\d+ (.*?\\)( const)?( \\[with .*?\\])? )?",
            "This is an invalid model\\. ",
            "Non-zero status code returned while running ",
            "Status Message: "));
    private static final Pattern MIXED_SIGNS = Pattern.compile("output_dtype|tensor\\(u?int8\\)");
    private static final int MAX_MESSAGE_LENGTH = 400;

    private static @Nullable OrtEnvironment environment;

    private Ort() {}

    static synchronized OrtEnvironment environment() {
        try {
            if (environment == null) {
                environment = OrtLoader.start();
                environment.setTelemetry(false);
            }
            return environment;
        } catch (OrtException | IOException | ReflectiveOperationException | LinkageError e) {
            throw new ModelException(
                    "ONNX Runtime did not load on " + System.getProperty("os.name") + " "
                            + System.getProperty("os.arch")
                            + "; it runs on Linux (x86-64, ARM64; glibc), macOS (Apple silicon) and Windows (x86-64),"
                            + " in one version for each process: "
                            + e,
                    e);
        }
    }

    /** By default the runtime sizes its thread pools by the host's cores, and spin-waits between runs. */
    static OrtSession.SessionOptions options(int threads) throws OrtException {
        environment();
        OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        options.setIntraOpNumThreads(threads);
        options.setInterOpNumThreads(1);
        options.addConfigEntry("session.intra_op.allow_spinning", "0");
        options.addConfigEntry("session.inter_op.allow_spinning", "0");
        // This would round float weights that lie between a DequantizeLinear and a QuantizeLinear, all with one scale.
        options.addConfigEntry("optimization.disable_specified_optimizers", "WeightBiasQuantization");
        options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
        return options;
    }

    /** Loads through files, which takes half the memory that loading from an array does. */
    static OrtSession open(Graph graph, Map<String, Iterable<Tensor>> deferred, OrtSession.SessionOptions options)
            throws OrtException {
        try (TemporaryFolder folder = new TemporaryFolder()) {
            Path file = folder.path().resolve("model.onnx");
            Map<String, Iterable<Tensor>> weights = new HashMap<>(deferred);
            Graph exact = UnsignedWeights.apply(graph, weights, Processor::saturatesOnBytes);
            new OnnxWriter(RuntimeStrings.prepare(UnsignedInputs.carriedAsSigned(exact)), Map.of(), weights)
                    .write(file);
            return createSession(file, options);
        } catch (IOException e) {
            throw new ModelException("cannot write the model to the temporary folder: " + e, e);
        }
    }

    /**
     * On x86 the runtime turns signed INT8 activations into unsigned ones, for which it has faster kernels. From opset 21
     * that rewrite can leave a stale {@code output_dtype} attribute, and the load fails. Such a graph keeps its types.
     */
    private static OrtSession createSession(Path file, OrtSession.SessionOptions options) throws OrtException {
        try {
            return environment().createSession(file.toString(), options);
        } catch (OrtException e) {
            if (!MIXED_SIGNS.matcher(String.valueOf(e.getMessage())).find()) {
                throw e;
            }
            options.addConfigEntry("session.qdqisint8allowed", "1");
            return environment().createSession(file.toString(), options);
        }
    }

    static TensorSpec spec(String name, TensorInfo info) {
        long[] shape = info.getShape();
        String[] names = info.getDimensionNames();
        List<TensorSpec.Axis> axes = IntStream.range(0, shape.length)
                .mapToObj(i -> shape[i] < 0 ? TensorSpec.Axis.free(names[i]) : TensorSpec.Axis.of(shape[i]))
                .toList();
        return new TensorSpec(name, type(info), axes);
    }

    static DataType type(TensorInfo info) {
        String name = info.onnxType.name().replace("ONNX_TENSOR_ELEMENT_DATA_TYPE_", "");
        return switch (name) {
            case "FLOAT" -> DataType.FLOAT32;
            case "DOUBLE" -> DataType.FLOAT64;
            default ->
                Arrays.stream(DataType.values())
                        .filter(type -> type.name().equals(name))
                        .findFirst()
                        .orElse(DataType.UNDEFINED);
        };
    }

    /** The Java API's type for an input. See {@link UnsignedInputs} for the types that it lacks. */
    static OnnxJavaType carrier(DataType type) {
        return switch (type) {
            case FLOAT32 -> OnnxJavaType.FLOAT;
            case FLOAT64 -> OnnxJavaType.DOUBLE;
            case UINT16, UINT32, UINT64 -> carrier(UnsignedInputs.signed(type));
            case UINT4, INT4, UNDEFINED -> throw new ModelException("an input of type " + type + " is not supported");
            default -> OnnxJavaType.valueOf(type.name());
        };
    }

    /** The runtime's error message as one line, without its source positions and temporary paths. */
    static String message(OrtException error) {
        String line = NOISE.matcher(String.valueOf(error.getMessage()))
                .replaceAll("")
                .replaceAll("\\s+", " ")
                .strip();
        return line.length() > MAX_MESSAGE_LENGTH ? line.substring(0, MAX_MESSAGE_LENGTH) + "..." : line;
    }
}
