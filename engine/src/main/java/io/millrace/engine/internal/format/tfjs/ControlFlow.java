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

/** Writes ONNX's {@code If} and {@code Loop}, and works out the forms of what they give. */
final class ControlFlow {
    /** The two parts of a loop, as functions of its variables. They may be written several times. */
    interface Turn {
        Value condition(TensorOps g, List<Operand> variables);

        List<Operand> next(TensorOps g, List<Operand> variables);
    }

    private ControlFlow() {}

    /** The results of one of two sides. A constant condition leaves only its own side in the graph. */
    static List<Operand> choose(TensorOps g, Value condition, BiFunction<TensorOps, Boolean, List<Operand>> side) {
        Value flag = truth(g, condition);
        if (flag.isConstant()) {
            return side.apply(g, flag.constant().getLong(0) != 0);
        }
        TensorOps yes = new TensorOps(g.emitter().subgraph());
        TensorOps no = new TensorOps(g.emitter().subgraph());
        List<Operand> whenTrue = side.apply(yes, true);
        if (whenTrue.contains(Operand.REFUSED)) {
            // The other branch may have more to refuse.
            side.apply(no, false);
        }
        List<OperandType> forms = joined(give(yes, whenTrue), give(no, side.apply(no, false)));
        List<String> names = g.emitter()
                .builder()
                .node("If", g.emitter().name(flag))
                .with("then_branch", yes.emitter().builder().build())
                .with("else_branch", no.emitter().builder().build())
                .outputs(forms.size());
        return IntStream.range(0, forms.size())
                .mapToObj(i -> forms.get(i).operand(names.get(i)))
                .toList();
    }

    /**
     * The variables after a {@code while} loop. Its body is written again until their forms cover every turn.
     *
     * @param invariant the variables that no turn changes; the body reads them from outside, constants as constants
     */
    static List<Operand> loop(TensorOps g, List<Operand> initial, IntPredicate invariant, Turn turn) {
        List<Integer> carried = IntStream.range(0, initial.size())
                .filter(invariant.negate())
                .boxed()
                .toList();
        if (carried.isEmpty()) {
            throw new ModelException("the loop changes nothing, and so never ends");
        }
        List<String> inputs = new ArrayList<>(List.of("", g.emitter().name(truth(g, turn.condition(g, initial)))));
        carried.forEach(i -> inputs.add(name(g, initial.get(i))));
        List<OperandType> forms =
                carried.stream().map(i -> OperandType.of(initial.get(i))).toList();
        while (true) {
            TensorOps inner = new TensorOps(g.emitter().subgraph());
            GraphBuilder body = inner.emitter().builder();
            body.input(TensorSpec.of(body.freshName("turn"), DataType.INT64));
            body.input(TensorSpec.of(body.freshName("going"), DataType.BOOL));
            List<String> names = forms.stream().map(form -> declare(body, form)).toList();
            List<Operand> next = turn.next(inner, replaced(initial, carried, forms, names));
            List<Operand> changed = new ArrayList<>(initial);
            carried.forEach(i -> changed.set(i, next.get(i)));
            give(inner, List.of(truth(inner, turn.condition(inner, changed))));
            List<OperandType> wider =
                    joined(forms, give(inner, carried.stream().map(next::get).toList()));
            if (wider.equals(forms)) {
                List<String> results = g.emitter()
                        .builder()
                        .node("Loop", inputs)
                        .with("body", body.build())
                        .outputs(forms.size());
                return replaced(initial, carried, forms, results);
            }
            forms = wider;
        }
    }

    private static String declare(GraphBuilder body, OperandType form) {
        String name = body.freshName("variable");
        return body.input(
                form.kind() == OperandType.Kind.TENSOR
                        ? form.tensor(name).spec(name, false)
                        : TensorSpec.unknown(name));
    }

    private static List<Operand> replaced(
            List<Operand> all, List<Integer> indices, List<OperandType> forms, List<String> names) {
        List<Operand> replaced = new ArrayList<>(all);
        for (int i = 0; i < indices.size(); i++) {
            replaced.set(indices.get(i), forms.get(i).operand(names.get(i)));
        }
        return replaced;
    }

    private static List<OperandType> give(TensorOps g, List<Operand> results) {
        List<OperandType> forms = results.stream().map(OperandType::of).toList();
        results.forEach(result -> g.emitter().builder().output(name(g, result)));
        return forms;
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
        return operand instanceof TensorList items
                ? items.sequence()
                : g.emitter().name(g.widened(NodeContext.tensor(operand)));
    }

    private static Value truth(TensorOps g, Value condition) {
        return g.reshape(g.cast(condition, DataType.BOOL), Value.ints());
    }
}
