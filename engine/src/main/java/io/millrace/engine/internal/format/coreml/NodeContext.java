package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.RuleContext;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.format.coreml.Block.Operand;
import io.millrace.engine.internal.format.coreml.Block.Operation;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.internal.graph.OnnxOps;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * One MIL operation as its rule sees it. An error in an argument is reported with the operator's and the node's names.
 */
final class NodeContext implements RuleContext, OnnxOps {
    private final CoreMlImporter importer;
    private final Operation operation;

    NodeContext(CoreMlImporter importer, Operation operation) {

        this.importer = importer;
        this.operation = operation;
    }

    @Override
    public GraphBuilder graph() {
        return importer.graph();
    }

    ImportState state() {
        return importer.state();
    }

    /** A constant scalar of the type of the first result. */
    String scalar(double value) {
        return graph().scalar(result().type(), value);
    }

    boolean has(String key) {
        return operation.arguments().containsKey(key);
    }

    /** The tensors of an argument that takes several. */
    List<TensorSpec> specs(String key) {
        return operands(key).stream().map(importer::tensor).toList();
    }

    TensorSpec spec(String key) {
        return specs(key).get(0);
    }

    List<String> values(String key) {
        return specs(key).stream().map(TensorSpec::name).toList();
    }

    String value(String key) {
        return spec(key).name();
    }

    /** An argument, cast to a type. Float16 and float32 need no cast, because both are computed in float32. */
    String value(String key, DataType type) {
        return spec(key).type() == type ? value(key) : cast(value(key), type);
    }

    /** An optional argument's value, or the empty name by which ONNX omits an input. */
    String optional(String key) {
        return has(key) ? value(key) : "";
    }

    /** The operation that produces an argument, if it is of this type. */
    Optional<NodeContext> producer(String key, String type) {
        return importer.producer(operands(key).get(0))
                .filter(producer -> producer.type().equals(type))
                .map(producer -> new NodeContext(importer, producer));
    }

    /** The argument that most operators call {@code x}. */
    String x() {
        return value("x");
    }

    /** An argument's shape, with -1 for a dynamic dimension. */
    long[] shape(String key) {
        refuseIf(spec(key).rank() < 0, "'" + key + "' of unknown rank");
        return spec(key).shape();
    }

    /** The rank of {@code x}. */
    int rank() {
        return shape("x").length;
    }

    /** The first result as the program declares it, in the type in which we compute it. */
    TensorSpec result() {
        TensorSpec result = operation.results().get(0);
        return new TensorSpec(result.name(), ComputeType.of(result.type()), result.axes());
    }

    int resultCount() {
        return operation.results().size();
    }

    /** An argument that must be a constant. */
    Tensor tensor(String key) {
        return tensors(key).get(0);
    }

    List<Tensor> tensors(String key) {
        return values(key).stream()
                .map(value -> graph().constantOf(value)
                        .orElseThrow(() -> new UnsupportedFeatureException("a computed '" + key + "'")))
                .toList();
    }

    long[] integers(String key) {
        return tensor(key).longs();
    }

    /** An argument with one integer for each of {@code count} axes. */
    long[] integers(String key, int count, long fallback) {
        long[] values = has(key)
                ? integers(key)
                : LongStream.generate(() -> fallback).limit(count).toArray();
        if (values.length != count) {
            throw malformed("'" + key + "' must have " + count + " values");
        }
        return values;
    }

    long integer(String key) {
        return tensor(key).getLong(0);
    }

    long integer(String key, long fallback) {
        return has(key) ? integer(key) : fallback;
    }

    double real(String key) {
        return tensor(key).getDouble(0);
    }

    double real(String key, double fallback) {
        return has(key) ? real(key) : fallback;
    }

    boolean flag(String key) {
        return integer(key, 0) != 0;
    }

    /** Checks an axis against a rank, and makes a negative one positive. */
    int axis(long axis, int rank) {
        if (axis < -rank || axis >= rank) {
            throw malformed("a tensor of rank " + rank + " has no axis " + axis);
        }
        return Math.floorMod(axis, rank);
    }

    /** The argument {@code axes}, sorted and not negative. By default it is all the axes of {@code x}. */
    long[] axes() {
        return has("axes")
                ? Arrays.stream(integers("axes"))
                        .map(axis -> axis(axis, rank()))
                        .sorted()
                        .toArray()
                : LongStream.range(0, rank()).toArray();
    }

    List<String> texts(String key) {
        return importer.texts(operands(key).get(0))
                .orElseThrow(() -> malformed("'" + key + "' must be text"))
                .values();
    }

    String text(String key, String fallback) {
        return has(key) ? texts(key).get(0) : fallback;
    }

    /** Looks a string argument up in a table with lower-case keys, and refuses the node if it is not there. */
    <T> T choice(String key, String fallback, Map<String, T> meanings) {
        T meaning = meanings.get(text(key, fallback).toLowerCase(Locale.ROOT));
        if (meaning == null) {
            throw new UnsupportedFeatureException(key + " '" + text(key, fallback) + "'");
        }
        return meaning;
    }

    /** Translates one of the operation's blocks into a graph, and gives its results. */
    List<TensorSpec> translate(int index, GraphBuilder into, List<TensorSpec> arguments) {
        return importer.inner(into).translate(block(index), arguments);
    }

    Block block(int index) {
        return operation.blocks().get(index);
    }

    ModelException malformed(String problem) {
        return new ModelException(operation.type() + " node '" + operation.name() + "' is malformed: " + problem);
    }

    private List<Operand> operands(String key) {
        List<Operand> operands = operation.arguments().getOrDefault(key, List.of());
        if (operands.isEmpty()) {
            throw malformed("it has no '" + key + "'");
        }
        return operands;
    }
}
