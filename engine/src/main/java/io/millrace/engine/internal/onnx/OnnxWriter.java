package io.millrace.engine.internal.onnx;

import com.google.protobuf.ByteString;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Encodes a graph as ONNX protobuf, with its weights as external data. The weights are streamed, so writing needs no
 * memory in proportion to them. The same graph always gives the same bytes.
 */
public final class OnnxWriter {
    /** The name under which the encoded graph refers to its weights. */
    public static final String WEIGHTS_FILE = "weights.bin";

    /** Constants up to this size stay in the graph, where shape inference can read them. */
    public static final int INLINE_BYTES = 1024;

    private static final int ALIGNMENT = 64;
    private static final int IR_VERSION = 10;

    private final List<Iterable<Tensor>> weights = new ArrayList<>();
    private final byte[] encoded;
    private long weightBytes;

    public OnnxWriter(Graph graph, Map<String, String> metadata) {
        this(graph, metadata, Map.of());
    }

    /**
     * A writer that turns some inputs into weights.
     *
     * @param deferred the contents of those inputs, in pieces that are asked for as they are written
     */
    public OnnxWriter(Graph graph, Map<String, String> metadata, Map<String, Iterable<Tensor>> deferred) {
        Wire.Graph.Builder main = graph(graph.withInputs(graph.inputs().stream()
                        .filter(input -> !deferred.containsKey(input.name()))
                        .toList()))
                .toBuilder();
        for (TensorSpec input : graph.inputs()) {
            Iterable<Tensor> contents = deferred.get(input.name());
            if (contents != null) {
                main.addInitializer(
                        external(input.type(), input.shape(), contents).setName(input.name()));
            }
        }
        Wire.Model.Builder model = Wire.Model.newBuilder()
                .setIrVersion(IR_VERSION)
                .setProducer("millrace")
                .setGraph(main);
        graph.opsets().versions().forEach((domain, version) -> model.addOpsetBuilder()
                .setDomain(domain)
                .setVersion(version));
        graph.opsets().functions().forEach(function -> model.addFunction(ByteString.copyFrom(function)));
        new TreeMap<>(metadata).forEach((key, value) -> model.addMetadata(entry(key, value)));
        encoded = model.build().toByteArray();
    }

    public byte[] encodedGraph() {
        return encoded.clone();
    }

    public void writeWeights(OutputStream out) throws IOException {
        WritableByteChannel channel = Channels.newChannel(out);
        for (Iterable<Tensor> pieces : weights) {
            long sizeBytes = 0;
            for (Tensor piece : pieces) {
                sizeBytes += channel.write(piece.bytes());
            }
            out.write(new byte[padding(sizeBytes)]);
        }
    }

    /** Writes the graph to a file, and its weights, if it has any, to {@link #WEIGHTS_FILE} beside it. */
    public void write(Path file) throws IOException {
        Files.write(file, encoded);
        if (!weights.isEmpty()) {
            try (OutputStream out =
                    new BufferedOutputStream(Files.newOutputStream(file.resolveSibling(WEIGHTS_FILE)), 1 << 20)) {
                writeWeights(out);
            }
        }
    }

    /** The number of padding bytes that align a length as weights are aligned. */
    public static int padding(long lengthBytes) {
        return Math.floorMod(-lengthBytes, ALIGNMENT);
    }

    private Wire.Graph graph(Graph graph) {
        Wire.Graph.Builder wire = Wire.Graph.newBuilder().setName("graph");
        graph.inputs().forEach(spec -> wire.addInput(value(spec)));
        graph.outputs().forEach(spec -> wire.addOutput(value(spec)));
        graph.constants()
                .forEach((name, tensor) -> wire.addInitializer(constant(tensor).setName(name)));
        graph.nodes().forEach(node -> wire.addNode(node(node)));
        return wire.build();
    }

    private Wire.Node node(Node node) {
        int colon = node.op().lastIndexOf(':');
        Wire.Node.Builder wire = Wire.Node.newBuilder()
                .setName(node.name())
                .setDomain(node.op().substring(0, Math.max(colon, 0)))
                .setOp(node.op().substring(colon + 1))
                .addAllInput(node.inputs())
                .addAllOutput(node.outputs());
        node.attributes()
                .forEach((name, value) -> wire.addAttribute(attribute(value).setName(name)));
        return wire.build();
    }

    private Wire.Attribute.Builder attribute(Attribute attribute) {
        Wire.Attribute.Builder wire = Wire.Attribute.newBuilder();
        if (attribute instanceof Attribute.Int one) {
            return wire.setKind(Wire.Attribute.Kind.INTEGER).setInteger(one.value());
        } else if (attribute instanceof Attribute.Real one) {
            return wire.setKind(Wire.Attribute.Kind.REAL).setReal(one.value());
        } else if (attribute instanceof Attribute.Text one) {
            return wire.setKind(Wire.Attribute.Kind.TEXT).setText(one.value());
        } else if (attribute instanceof Attribute.Ints list) {
            return wire.setKind(Wire.Attribute.Kind.INTEGERS).addAllIntegers(list.values());
        } else if (attribute instanceof Attribute.Reals list) {
            return wire.setKind(Wire.Attribute.Kind.REALS).addAllReals(list.values());
        } else if (attribute instanceof Attribute.Texts list) {
            return wire.setKind(Wire.Attribute.Kind.TEXTS).addAllTexts(list.values());
        } else if (attribute instanceof Attribute.Array array) {
            return wire.setKind(Wire.Attribute.Kind.TENSOR).setTensor(inline(array.value()));
        }
        return wire.setKind(Wire.Attribute.Kind.GRAPH).setGraph(graph(((Attribute.Subgraph) attribute).value()));
    }

    private Wire.Tensor.Builder constant(Tensor tensor) {
        return tensor.sizeBytes() <= INLINE_BYTES || tensor.type() == DataType.STRING
                ? inline(tensor)
                : external(tensor.type(), tensor.shape(), List.of(tensor));
    }

    private Wire.Tensor.Builder external(DataType type, long[] shape, Iterable<Tensor> contents) {
        long sizeBytes = type.sizeBytes(shape);
        Wire.Tensor.Builder wire = header(type, shape)
                .setIsExternal(true)
                .addExternal(entry("location", WEIGHTS_FILE))
                .addExternal(entry("offset", Long.toString(weightBytes)))
                .addExternal(entry("length", Long.toString(sizeBytes)));
        weights.add(contents);
        weightBytes += sizeBytes + padding(sizeBytes);
        return wire;
    }

    private static Wire.Tensor.Builder inline(Tensor tensor) {
        Wire.Tensor.Builder wire = header(tensor.type(), tensor.shape());
        return tensor.type() == DataType.STRING
                ? wire.addAllStrings(tensor.strings())
                : wire.setRaw(ByteString.copyFrom(tensor.bytes()));
    }

    private static Wire.Tensor.Builder header(DataType type, long[] shape) {
        return Wire.Tensor.newBuilder()
                .setType(type.onnxCode())
                .addAllDim(Arrays.stream(shape).boxed().toList());
    }

    private static Wire.Value value(TensorSpec spec) {
        Wire.Value.Builder wire = Wire.Value.newBuilder().setName(spec.name());
        if (spec.type() != DataType.UNDEFINED) {
            Wire.Value.TensorType.Builder type = wire.getTypeBuilder()
                    .getTensorBuilder()
                    .setElement(spec.type().onnxCode());
            List<TensorSpec.Axis> axes = spec.axes();
            if (axes != null) {
                type.setShape(Wire.Value.Shape.newBuilder()
                        .addAllAxis(axes.stream().map(OnnxWriter::axis).toList()));
            }
        }
        return wire.build();
    }

    private static Wire.Value.Axis axis(TensorSpec.Axis axis) {
        Wire.Value.Axis.Builder wire = Wire.Value.Axis.newBuilder();
        if (!axis.isFree()) {
            wire.setLength(axis.length());
        } else if (!axis.name().isEmpty()) {
            wire.setName(axis.name());
        }
        return wire.build();
    }

    private static Wire.Entry entry(String key, String value) {
        return Wire.Entry.newBuilder().setKey(key).setValue(value).build();
    }
}
