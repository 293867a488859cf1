package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.coreml.Block.Operand;
import io.millrace.engine.internal.format.coreml.Block.Operation;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads a program from its protobuf message. */
final class MilProtoReader {
    private static final int STRING_CODE = 2;

    private final Weights constants;

    MilProtoReader(Weights constants) {
        this.constants = constants;
    }

    Block function(Wire.Program program, String name) {
        Wire.Function function = program.getFunctionOrDefault(name, Wire.Function.getDefaultInstance());
        Wire.Block body = function.getBodyMap().get(function.getOpset());
        if (body == null) {
            throw new ModelException("the program has no function '" + name + "'");
        }
        return block(function.getInputList(), body);
    }

    private Block block(List<Wire.Variable> inputs, Wire.Block block) {
        return new Block(
                variables(inputs),
                block.getOperationList().stream().map(this::operation).toList(),
                block.getOutputList());
    }

    private Operation operation(Wire.Operation operation) {
        String name = operation.getOutputCount() == 0
                ? operation.getType()
                : operation.getOutput(0).getName();
        Map<String, List<Operand>> arguments = new HashMap<>();
        operation.getAttributeMap().forEach((key, value) -> arguments.put(key, List.of(literal(name, value))));
        operation.getInputMap().forEach((key, argument) -> arguments.put(key, operands(name, argument)));
        List<Block> blocks = operation.getBlockList().stream()
                .map(block -> block(block.getInputList(), block))
                .toList();
        return new Operation(operation.getType(), arguments, variables(operation.getOutputList()), blocks);
    }

    private List<Operand> operands(String owner, Wire.Argument argument) {
        return argument.getBindingList().stream()
                .map(bound -> bound.hasValue() ? literal(owner, bound.getValue()) : new Block.Variable(bound.getName()))
                .toList();
    }

    private Operand literal(String owner, Wire.Value value) {
        Wire.Type.Tensor type = value.getType().getTensor();
        if (!value.getType().hasTensor() || type.getElement() == STRING_CODE) {
            return new Block.Texts(texts(value).toList());
        }
        ElementType element = ElementType.ofWireCode(type.getElement())
                .orElseThrow(() -> new ModelException(
                        "the constant '" + owner + "' has type " + type.getElement() + ", which is not supported"));
        long[] shape = shape(type);
        Wire.Value.Blob blob = value.getBlob();
        Wire.Elements elements = value.getImmediate().getTensor();
        if (value.hasBlob()) {
            return new Block.Numbers(constants.ofBlob(owner, element, shape, blob.getFile(), blob.getOffset()));
        }
        return new Block.Numbers(
                elements.hasBytes()
                        ? constants.ofBytes(
                                owner,
                                element,
                                shape,
                                elements.getBytes().getValue().asReadOnlyByteBuffer())
                        : constants.ofNumbers(
                                owner,
                                element,
                                shape,
                                numbers(elements)
                                        .mapToDouble(Number::doubleValue)
                                        .toArray()));
    }

    private static Stream<String> texts(Wire.Value value) {
        Wire.Elements elements = value.getImmediate().getTensor();
        if (value.getImmediate().hasList()) {
            return value.getImmediate().getList().getItemList().stream().flatMap(MilProtoReader::texts);
        }
        return elements.hasStrings()
                ? elements.getStrings().getValueList().stream()
                : numbers(elements).map(String::valueOf);
    }

    private static Stream<? extends Number> numbers(Wire.Elements elements) {
        return switch (elements.getValuesCase()) {
            case FLOATS -> elements.getFloats().getValueList().stream();
            case INTS -> elements.getInts().getValueList().stream();
            case BOOLS -> elements.getBools().getValueList().stream();
            default -> elements.getLongs().getValueList().stream();
        };
    }

    private static List<TensorSpec> variables(List<Wire.Variable> variables) {
        return variables.stream().map(MilProtoReader::variable).toList();
    }

    private static TensorSpec variable(Wire.Variable variable) {
        Wire.Type.Tensor type = variable.getType().getTensor();
        DataType declared = ElementType.ofWireCode(type.getElement())
                .map(ElementType::declared)
                .orElse(DataType.UNDEFINED);
        return variable.getType().hasTensor() && type.getRank() >= 0
                ? TensorSpec.of(variable.getName(), declared, shape(type))
                : new TensorSpec(variable.getName(), declared, null);
    }

    private static long[] shape(Wire.Type.Tensor type) {
        return type.getAxisList().stream()
                .mapToLong(axis -> axis.hasFixed() ? axis.getFixed().getLength() : -1)
                .toArray();
    }
}
