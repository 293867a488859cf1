package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Builds ONNX's {@code If} and {@code Loop}, and infers the types and shapes of their outputs. */
final class ControlFlow {
    /** A loop's condition and body, as functions of its variables. Each may be called more than once. */
    interface LoopParts {
        Value condition(TensorOps g, List<Operand> variables);

        List<Operand> next(TensorOps g, List<Operand> variables);
    }

    private ControlFlow() {}

    /** Builds an {@code If}. With a constant condition, only the branch that is taken is added. */
    static List<Operand> choose(TensorOps g, Value condition, BiFunction<TensorOps, Boolean, List<Operand>> side) {
        Value flag = scalarCondition(g, condition);
        if (flag.isConstant()) {
            return side.apply(g, flag.constant().getLong(0) != 0);
        }
        TensorOps yes = new TensorOps(g.emitter().subgraph());
        TensorOps no = new TensorOps(g.emitter().subgraph());
        List<Operand> whenTrue = side.apply(yes, true);
        if (whenTrue.contains(Operand.Refused.OUTPUT)) {
            // The If cannot be built, but the other branch may have unsupported features to list too.
            addOutputs(no, side.apply(no, false));
        }
        List<OperandType> types = joined(addOutputs(yes, whenTrue), addOutputs(no, side.apply(no, false)));
        List<String> names = g.emitter()
                .builder()
                .node("If", g.emitter().name(flag))
                .with("then_branch", yes.emitter().builder().build())
                .with("else_branch", no.emitter().builder().build())
                .outputs(types.size());
        return IntStream.range(0, types.size())
                .mapToObj(i -> types.get(i).operand(names.get(i)))
                .toList();
    }

    /**
     * Builds a {@code while} loop, and returns the variables after it. The body is converted again with more general
     * shapes until they hold for every iteration.
     *
     * @param invariant the variables that no iteration changes; the body captures them, so constants stay constants
     */
    static List<Operand> loop(TensorOps g, List<Operand> initial, IntPredicate invariant, LoopParts parts) {
        List<Integer> carried = IntStream.range(0, initial.size())
                .filter(invariant.negate())
                .boxed()
                .toList();
        if (carried.isEmpty()) {
            throw new ModelException("the loop changes nothing, and so never ends");
        }
        List<String> inputs =
                new ArrayList<>(List.of("", g.emitter().name(scalarCondition(g, parts.condition(g, initial)))));
        carried.forEach(i -> inputs.add(name(g, initial.get(i))));
        List<OperandType> types =
                carried.stream().map(i -> OperandType.of(initial.get(i))).toList();
        while (true) {
            TensorOps inner = new TensorOps(g.emitter().subgraph());
            GraphBuilder body = inner.emitter().builder();
            body.input(TensorSpec.of(body.freshName("turn"), DataType.INT64));
            body.input(TensorSpec.of(body.freshName("going"), DataType.BOOL));
            List<String> names = types.stream()
                    .map(operandType -> declare(body, operandType))
                    .toList();
            List<Operand> next = parts.next(inner, replaced(initial, carried, types, names));
            List<Operand> changed = new ArrayList<>(initial);
            carried.forEach(i -> changed.set(i, next.get(i)));
            addOutputs(inner, List.of(scalarCondition(inner, parts.condition(inner, changed))));
            List<OperandType> wider = joined(
                    types, addOutputs(inner, carried.stream().map(next::get).toList()));
            if (wider.equals(types)) {
                List<String> results = g.emitter()
                        .builder()
                        .node("Loop", inputs)
                        .with("body", body.build())
                        .outputs(types.size());
                return replaced(initial, carried, types, results);
            }
            types = wider;
        }
    }

    private static String declare(GraphBuilder body, OperandType operandType) {
        String name = body.freshName("variable");
        return body.input(
                operandType.kind() == OperandType.Kind.TENSOR
                        ? operandType.tensor(name).spec(name, false)
                        : TensorSpec.unknown(name));
    }

    private static List<Operand> replaced(
            List<Operand> all, List<Integer> indices, List<OperandType> types, List<String> names) {
        List<Operand> replaced = new ArrayList<>(all);
        for (int i = 0; i < indices.size(); i++) {
            replaced.set(indices.get(i), types.get(i).operand(names.get(i)));
        }
        return replaced;
    }

    private static List<OperandType> addOutputs(TensorOps g, List<Operand> results) {
        List<OperandType> types = results.stream().map(OperandType::of).toList();
        results.forEach(result -> g.emitter().builder().output(name(g, result)));
        return types;
    }

    private static List<OperandType> joined(List<OperandType> first, List<OperandType> second) {
        if (first.size() != second.size() || first.isEmpty()) {
            throw new ModelException("its branches give " + first.size() + " and " + second.size() + " results");
        }
        return IntStream.range(0, first.size())
                .mapToObj(i -> first.get(i).join(second.get(i)))
                .toList();
    }

    private static String name(TensorOps g, Operand operand) {
        return operand instanceof TensorList list
                ? list.sequence()
                : g.emitter().name(g.widened(NodeContext.tensor(operand)));
    }

    private static Value scalarCondition(TensorOps g, Value condition) {
        return g.reshape(g.cast(condition, DataType.BOOL), Value.ints());
    }
}
