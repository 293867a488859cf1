package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;

/**
 * A MIL block: a function's body, a branch or a loop body. Its variables have their compute types, and one that is not
 * a numeric tensor has the type {@code UNDEFINED}.
 */
record Block(List<TensorSpec> inputs, List<Operation> operations, List<String> outputs) {
    /**
     * One statement of a program.
     *
     * @param arguments inputs and attributes alike, because opsets differ in which is which
     */
    record Operation(String type, Map<String, List<Operand>> arguments, List<TensorSpec> results, List<Block> blocks) {
        String name() {
            return results.isEmpty() ? type : results.get(0).name();
        }
    }

    /** Whether an operation of this type is in the block, at any depth. */
    boolean contains(String type) {
        return operations.stream()
                .anyMatch(operation -> operation.type().equals(type)
                        || operation.blocks().stream().anyMatch(block -> block.contains(type)));
    }

    /** What an argument is bound to. */
    sealed interface Operand {}

    record Variable(String name) implements Operand {}

    record Numbers(Tensor tensor) implements Operand {}

    record Texts(List<String> values) implements Operand {}
}
