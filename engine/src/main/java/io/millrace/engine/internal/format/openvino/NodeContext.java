package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.internal.format.RuleContext;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.OnnxOps;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** One layer as its rule sees it: its attributes and inputs, and the graph that is being built. */
final class NodeContext implements RuleContext, OnnxOps {
    private final GraphBuilder graph;
    private final Layer layer;
    private final List<Value> inputs;
    private final List<Value> outputs;

    private final OpenVinoImporter importer;

    NodeContext(Layer layer, List<Value> inputs, List<Value> outputs, GraphBuilder graph, OpenVinoImporter importer) {
        this.graph = graph;
        this.layer = layer;
        this.inputs = inputs;
        this.outputs = outputs;

        this.importer = importer;
    }

    @Override
    public GraphBuilder graph() {
        return graph;
    }

    Layer layer() {
        return layer;
    }

    OpenVinoImporter importer() {
        return importer;
    }

    /** The opset in which this version of the layer's type appeared. */
    int opset() {
        return Integer.parseInt(layer.xml().get("version").substring("opset".length()));
    }

    // Attributes

    String text(String key, String fallback) {
        return layer.data().attributes().getOrDefault(key, fallback);
    }

    /** One of the allowed words, in lower case. The first is the default. */
    String choice(String key, String... allowed) {
        String word = text(key, allowed[0]).toLowerCase(Locale.ROOT);
        if (!Arrays.asList(allowed).contains(word)) {
            throw refuse(key);
        }
        return word;
    }

    boolean flag(String key, boolean fallback) {
        return text(key, "").isEmpty()
                ? fallback
                : Set.of("true", "1").contains(choice(key, "true", "1", "false", "0"));
    }

    long integer(String key) {
        return Long.parseLong(required(key));
    }

    long integer(String key, long fallback) {
        return layer.data().integer(key, fallback);
    }

    float real(String key) {
        return parseReal(required(key));
    }

    float real(String key, float fallback) {
        return text(key, "").isEmpty() ? fallback : real(key);
    }

    /** A list, which is empty if it is left out. */
    long[] integers(String key) {
        return Layer.items(text(key, "")).mapToLong(Long::parseLong).toArray();
    }

    /** A list with a number for each of {@code count} axes. */
    long[] integers(String key, int count, long fallback) {
        long[] given = integers(key);
        return IntStream.range(0, count)
                .mapToLong(i -> i < given.length ? given[i] : fallback)
                .toArray();
    }

    double[] reals(String key) {
        return Layer.items(text(key, "")).mapToDouble(NodeContext::parseReal).toArray();
    }

    /** For a rule to throw when it cannot take an attribute's value. */
    UnsupportedFeatureException refuse(String key) {
        return new UnsupportedFeatureException(key + " '" + text(key, "") + "'");
    }

    // Inputs and outputs

    boolean has(int input) {
        return input < inputs.size();
    }

    Value value(int input) {
        return inputs.get(input);
    }

    String input(int input) {
        return value(input).name();
    }

    List<String> inputs() {
        return inputs.stream().map(Value::name).toList();
    }

    /** An input as another type. */
    String input(int input, DataType type) {
        return type(input) == type ? input(input) : cast(input(input), type);
    }

    /** An input as an {@code int64} vector, also where it is a scalar. */
    String vector(int input) {
        String longs = input(input, DataType.INT64);
        return shape(input).length == 1 ? longs : reshape(longs, -1);
    }

    /** An input of one element as a scalar. */
    String single(int input, DataType type) {
        return shape(input).length == 0 ? input(input, type) : reshape(input(input, type));
    }

    DataType type(int input) {
        return value(input).spec().type();
    }

    /** An input's shape, with -1 for a dynamic dimension. */
    long[] shape(int input) {
        return value(input).spec().shape();
    }

    /** The rank of an input that cannot be a scalar. */
    int rank(int input) {
        refuseIf(shape(input).length == 0, "an input of unknown rank");
        return shape(input).length;
    }

    /** A dimension that must be static, or the layer is refused. */
    long length(int input, int axis) {
        long length = shape(input)[axis(input, axis)];
        refuseIf(length < 0, "a dynamic length on axis " + axis + " of input " + input);
        return length;
    }

    /** Checks an axis against an input's rank, and makes a negative one positive. */
    int axis(int input, long axis) {
        return Objects.checkIndex(Math.toIntExact(axis < 0 ? axis + rank(input) : axis), rank(input));
    }

    /** The axes of the first input that another input lists. */
    long[] axes(int input) {
        return Arrays.stream(constant(input).longs()).map(axis -> axis(0, axis)).toArray();
    }

    boolean isConstant(int input) {
        return value(input).kind() == Value.Kind.CONSTANT;
    }

    /** The value of an input that must be constant, or the layer is refused. */
    Tensor constant(int input) {
        refuseIf(!isConstant(input), "an input " + input + " that is not constant");
        return importer.evaluate(input(input));
    }

    /** The type and shape of each output. */
    List<TensorSpec> outputs() {
        return outputs.stream().map(Value::spec).toList();
    }

    boolean isRead(int output) {
        return output < outputs.size()
                && layer.consumed().contains(layer.sources().get(output));
    }

    TensorSpec output() {
        return outputs.get(0).spec();
    }

    String scalar(double value) {
        return graph().scalar(value);
    }

    private String required(String key) {
        if (text(key, "").isEmpty()) {
            throw new IllegalArgumentException("it has no attribute '" + key + "'");
        }
        return text(key, "");
    }

    private static float parseReal(String text) {
        return Float.parseFloat(text.replace("inf", "Infinity"));
    }
}
