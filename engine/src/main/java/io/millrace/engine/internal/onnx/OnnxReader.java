package io.millrace.engine.internal.onnx;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.internal.graph.Opsets;
import io.millrace.engine.internal.graph.UnsupportedFeatures;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decodes ONNX protobuf into a graph. Weights are not copied: they stay in the memory-mapped file. */
public final class OnnxReader {
    /** The newest versions that the pinned ONNX Runtime takes. */
    static final int MAX_IR_VERSION = 13;

    static final int MAX_OPSET = 26;

    private static final String NOT_WHOLE = "not a whole ONNX model: it is cut off, damaged, or another kind of file";

    /** Gives the bytes of weights that are kept outside the encoded graph. */
    public interface ExternalData {
        ByteBuffer map(String location, long offset, long lengthBytes);
    }

    /** The graph, and the model's {@code metadata_props}. */
    public record Decoded(Graph graph, Map<String, String> metadata) {}

    private final ExternalData external;
    private final Opsets opsets;
    private final UnsupportedFeatures unsupported = new UnsupportedFeatures();

    private OnnxReader(ExternalData external, Opsets opsets) {
        this.external = external;
        this.opsets = opsets;
    }

    public static Decoded read(ByteBuffer encoded, ExternalData external, Limits limits) {
        Wire.Model model = parse(encoded, limits);
        OnnxReader reader = new OnnxReader(external, opsets(model));
        ContainerOutputs.Flattened flat = ContainerOutputs.flatten(reader.graph(model.getGraph()));
        Stream.concat(model.getGraph().getInputList().stream(), model.getGraph().getOutputList().stream())
                .filter(value -> !flat.replaced().contains(value.getName()))
                .filter(value -> value.hasType() && spec(value).type() == DataType.UNDEFINED)
                .forEach(value -> reader.unsupported.add("an input or output that is not a tensor", value.getName()));
        reader.unsupported.throwIfAny();
        Map<String, String> metadata = new HashMap<>(entries(model.getMetadataList()));
        metadata.putAll(flat.metadata());
        return new Decoded(UnicodeWords.restore(flat.graph()), metadata);
    }

    private static Wire.Model parse(ByteBuffer encoded, Limits limits) {
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(encoded).newCodedInput();
        in.enableAliasing(true);
        in.setRecursionLimit(limits.maxNesting());
        try {
            Wire.Model model = Wire.Model.parseFrom(in);
            if (!model.hasGraph() || model.getOpsetCount() == 0) {
                throw new ModelException(NOT_WHOLE);
            }
            return model;
        } catch (IOException e) {
            throw new ModelException(
                    String.valueOf(e.getMessage()).contains("levels of nesting")
                            ? "it nests more than " + limits.maxNesting() + " levels deep"
                            : NOT_WHOLE,
                    e);
        }
    }

    private static Opsets opsets(Wire.Model model) {
        Map<String, Integer> versions = new HashMap<>();
        model.getOpsetList().forEach(opset -> versions.put(domain(opset.getDomain()), (int) opset.getVersion()));
        int standard = versions.getOrDefault("", MAX_OPSET);
        if (model.getIrVersion() > MAX_IR_VERSION || standard > MAX_OPSET) {
            throw new ModelException("ONNX IR version " + model.getIrVersion() + " with opset " + standard
                    + " is too new for the runtime; export it with IR version " + MAX_IR_VERSION + " and opset "
                    + MAX_OPSET + " or lower");
        }
        versions.put("", standard);
        return new Opsets(
                versions,
                model.getFunctionList().stream().map(ByteString::toByteArray).toList());
    }

    private Graph graph(Wire.Graph wire) {
        if (wire.getSparseInitializerCount() > 0) {
            unsupported.add("sparse weights", wire.getName());
        }
        Map<String, Tensor> constants = new LinkedHashMap<>();
        wire.getInitializerList().forEach(tensor -> constants.put(tensor.getName(), tensor(tensor)));
        List<Node> nodes = new ArrayList<>();
        for (Wire.Node encoded : wire.getNodeList()) {
            Node node = node(encoded);
            if (node.op().equals("Constant")
                    && node.outputs().size() == 1
                    && node.attributes().get("value") instanceof Attribute.Array value) {
                constants.put(node.output(), value.value());
            } else {
                nodes.add(node);
            }
        }
        // Old exporters list every weight as an input too.
        List<TensorSpec> inputs = wire.getInputList().stream()
                .filter(input -> !constants.containsKey(input.getName()))
                .map(OnnxReader::spec)
                .toList();
        List<TensorSpec> outputs =
                wire.getOutputList().stream().map(OnnxReader::spec).toList();
        return new Graph(opsets, inputs, outputs, constants, nodes).sorted();
    }

    private Node node(Wire.Node wire) {
        String domain = domain(wire.getDomain());
        String op = domain.isEmpty() ? wire.getOp() : domain + ":" + wire.getOp();
        if (!wire.getOverload().isEmpty()) {
            unsupported.add("the overloaded function " + op, wire.getName());
        }
        Map<String, Attribute> attributes = new HashMap<>();
        for (Wire.Attribute attribute : wire.getAttributeList()) {
            attribute(attribute)
                    .ifPresentOrElse(
                            value -> attributes.put(attribute.getName(), value),
                            () -> unsupported.add(
                                    op + " with this kind of '" + attribute.getName() + "'", wire.getName()));
        }
        return new Node(wire.getName(), op, wire.getInputList(), wire.getOutputList(), attributes);
    }

    private Optional<Attribute> attribute(Wire.Attribute wire) {
        return Optional.ofNullable(
                switch (wire.getKind()) {
                    case REAL -> new Attribute.Real(wire.getReal());
                    case INTEGER -> new Attribute.Int(wire.getInteger());
                    case TEXT -> new Attribute.Text(wire.getText());
                    case TENSOR -> new Attribute.Array(tensor(wire.getTensor()));
                    case GRAPH -> new Attribute.Subgraph(graph(wire.getGraph()));
                    case REALS -> new Attribute.Reals(List.copyOf(wire.getRealsList()));
                    case INTEGERS -> new Attribute.Ints(List.copyOf(wire.getIntegersList()));
                    case TEXTS -> new Attribute.Texts(List.copyOf(wire.getTextsList()));
                    case UNDEFINED -> null;
                });
    }

    private Tensor tensor(Wire.Tensor wire) {
        DataType type = DataType.ofOnnxCode(wire.getType());
        if (type == DataType.UNDEFINED) {
            unsupported.add("weights of ONNX's data type " + wire.getType(), wire.getName());
            return Tensor.zeros(DataType.FLOAT32);
        }
        long[] shape = wire.getDimList().stream().mapToLong(Long::longValue).toArray();
        try {
            return type == DataType.STRING
                    ? Tensor.ofStrings(wire.getStringsList(), shape)
                    : Tensor.wrap(type, data(wire, type, type.sizeBytes(shape)), shape);
        } catch (IllegalArgumentException e) {
            throw new ModelException("the weights '" + wire.getName() + "' are damaged: " + e.getMessage(), e);
        }
    }

    private ByteBuffer data(Wire.Tensor wire, DataType type, long sizeBytes) {
        if (wire.getIsExternal()) {
            Map<String, String> place = entries(wire.getExternalList());
            return external.map(
                    place.getOrDefault("location", ""), Long.parseLong(place.getOrDefault("offset", "0")), sizeBytes);
        }
        if (wire.hasRaw()) {
            return wire.getRaw().asReadOnlyByteBuffer();
        }
        Tensor listed =
                switch (type) {
                    case FLOAT32 -> doubles(wire.getFloatsList()).cast(type);
                    case FLOAT64 -> doubles(wire.getDoublesList());
                    case INT64 -> longs(wire.getLongsList());
                    case UINT32, UINT64 -> longs(wire.getUnsignedList()).cast(type);
                    case INT32 -> longs(wire.getIntsList()).cast(type);
                    // Narrower types, half precision too, are listed as the bits of one element or of two packed ones.
                    default -> longs(wire.getIntsList()).cast(type.bits() == 16 ? DataType.UINT16 : DataType.UINT8);
                };
        return listed.bytes();
    }

    private static Tensor doubles(List<? extends Number> values) {
        return Tensor.of(values.stream().mapToDouble(Number::doubleValue).toArray(), values.size());
    }

    private static Tensor longs(List<? extends Number> values) {
        return Tensor.of(values.stream().mapToLong(Number::longValue).toArray(), values.size());
    }

    private static TensorSpec spec(Wire.Value wire) {
        Wire.Value.TensorType type = wire.getType().getTensor();
        List<TensorSpec.Axis> axes = type.getShape().getAxisList().stream()
                .map(axis ->
                        axis.hasLength() ? TensorSpec.Axis.of(axis.getLength()) : TensorSpec.Axis.free(axis.getName()))
                .toList();
        return new TensorSpec(wire.getName(), DataType.ofOnnxCode(type.getElement()), type.hasShape() ? axes : null);
    }

    private static String domain(String name) {
        return name.equals("ai.onnx") ? "" : name;
    }

    private static Map<String, String> entries(List<Wire.Entry> entries) {
        return entries.stream()
                .collect(Collectors.toMap(Wire.Entry::getKey, Wire.Entry::getValue, (first, last) -> last));
    }
}
