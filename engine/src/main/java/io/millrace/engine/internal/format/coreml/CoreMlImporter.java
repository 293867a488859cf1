package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.UnsupportedFeatureException;
import io.millrace.engine.internal.format.coreml.Block.Operand;
import io.millrace.engine.internal.format.coreml.Block.Operation;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.nio.BufferUnderflowException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Applies the rules to the operations of one block, and maps the block's variables to values of the graph. */
final class CoreMlImporter {
    private final ImportState state;
    private final GraphBuilder graph;
    private final @Nullable CoreMlImporter outer;
    private final Map<String, TensorSpec> tensors = new HashMap<>();
    private final Map<Operand, Operation> producers = new HashMap<>();
    private final Map<String, Block.Texts> texts = new HashMap<>();

    CoreMlImporter(ImportState state) {
        this(state, state.graph(), null);
    }

    private CoreMlImporter(ImportState state, GraphBuilder graph, @Nullable CoreMlImporter outer) {
        this.state = state;
        this.graph = graph;
        this.outer = outer;
    }

    /** An importer for a nested block, which adds its nodes to the given subgraph. */
    CoreMlImporter inner(GraphBuilder into) {
        return new CoreMlImporter(state, into, this);
    }

    ImportState state() {
        return state;
    }

    GraphBuilder graph() {
        return graph;
    }

    /** Arguments and results are specs that name values of the graph. */
    List<TensorSpec> translate(Block block, List<TensorSpec> arguments) {
        for (int i = 0; i < block.inputs().size(); i++) {
            tensors.put(block.inputs().get(i).name(), arguments.get(i));
        }
        block.operations().forEach(this::translate);
        return block.outputs().stream().map(this::variable).toList();
    }

    /** The value behind an operand. Constants all go to the outermost graph, where the weights are kept. */
    TensorSpec tensor(Operand operand) {
        if (operand instanceof Block.Numbers numbers) {
            Tensor tensor = numbers.tensor();
            return TensorSpec.of(state.graph().constant(tensor), tensor.type(), tensor.shape());
        }
        if (operand instanceof Block.Variable variable) {
            return variable(variable.name());
        }
        throw new IllegalArgumentException("it has text in the place of numbers");
    }

    Optional<Block.Texts> texts(Operand operand) {
        if (operand instanceof Block.Variable variable) {
            return Optional.ofNullable(texts.get(variable.name()))
                    .or(() -> outer == null ? Optional.empty() : outer.texts(operand));
        }
        return operand instanceof Block.Texts literal ? Optional.of(literal) : Optional.empty();
    }

    /** The operation of this block that produces an operand. */
    Optional<Operation> producer(Operand operand) {
        return Optional.ofNullable(producers.get(operand));
    }

    private TensorSpec variable(String name) {
        TensorSpec value = tensors.get(name);
        if (value != null) {
            return value;
        }
        if (outer == null) {
            throw new ModelException("the program reads the tensor '" + name + "', which nothing writes");
        }
        return outer.variable(name);
    }

    private void translate(Operation operation) {
        List<Operand> literal = operation.arguments().getOrDefault("val", List.of());
        if (literal.size() == 1 && literal.get(0) instanceof Block.Texts text) {
            texts.put(operation.name(), text);
            return;
        }
        graph.scope(operation.name() + "/" + operation.type());
        List<String> values = apply(operation);
        for (int i = 0; i < operation.results().size(); i++) {
            TensorSpec result = operation.results().get(i);
            tensors.put(result.name(), new TensorSpec(values.get(i), ComputeType.of(result.type()), result.axes()));
            producers.put(new Block.Variable(result.name()), operation);
            state.bind(result.name(), values.get(i));
        }
    }

    private List<String> apply(Operation operation) {
        NodeContext context = new NodeContext(this, operation);
        Optional<Function<NodeContext, List<String>>> rule = Rules.ALL.find(operation.type());
        if (rule.isEmpty()) {
            state.unsupported().add(operation.type(), operation.name());
            return placeholders(operation);
        }
        try {
            List<String> values = rule.get().apply(context);
            if (values.size() < operation.results().size()) {
                throw context.malformed("it has too many results");
            }
            return values;
        } catch (UnsupportedFeatureException refusal) {
            refusal.addTo(state.unsupported(), operation.type(), operation.name());
            return placeholders(operation);
        } catch (IllegalArgumentException
                | IndexOutOfBoundsException
                | ArithmeticException
                | NegativeArraySizeException
                | BufferUnderflowException e) {
            throw context.malformed("its arguments do not fit each other (" + e.getMessage() + ")");
        }
    }

    /** Stand-in outputs for a refused operation, so that the import can go on and find all else that is unsupported. */
    private List<String> placeholders(Operation operation) {
        return operation.results().stream()
                .map(result -> graph.freshName("refused/"))
                .toList();
    }
}
