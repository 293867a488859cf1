package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.Limits;
import io.millrace.engine.internal.format.coreml.Block.Operand;
import io.millrace.engine.internal.format.coreml.Block.Operation;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the {@code model.mil} text of a compiled model. */
final class MilTextParser {
    /** A type as it is written. The shape is null for all but tensors of known rank. */
    private record Type(String element, long @Nullable [] shape) {}

    private final MilTokenizer tokens;
    private final Weights constants;
    private final int maxNesting;
    private int nesting;

    private MilTextParser(String text, Weights constants, Limits limits) {
        this.tokens = new MilTokenizer(text);
        this.constants = constants;
        this.maxNesting = limits.maxNesting();
    }

    /** The function {@code main}, or else the first one. */
    static Block read(String text, Weights constants, Limits limits) {
        return new MilTextParser(text, constants, limits).program();
    }

    private Block program() {
        tokens.expect("program");
        tokens.skip("(", ")");
        tokens.skip("[", "]");
        tokens.expect("{");
        Map<String, Block> functions = new LinkedHashMap<>();
        do {
            tokens.expect("func");
            String name = tokens.word();
            tokens.skip("<", ">");
            functions.put(name, block());
            tokens.expect(";");
        } while (!tokens.accept("}"));
        return functions.getOrDefault("main", functions.values().iterator().next());
    }

    private Block block() {
        List<TensorSpec> inputs = tokens.at("(") ? tokens.list("(", ")", this::variable) : List.of();
        tokens.skip("[", "]");
        tokens.expect("{");
        List<Operation> operations = new ArrayList<>();
        while (!tokens.accept("}")) {
            operations.add(operation());
        }
        tokens.expect("->");
        return new Block(inputs, operations, tokens.list("(", ")", tokens::word));
    }

    private Operation operation() {
        List<TensorSpec> results = new ArrayList<>();
        String word = tokens.word();
        // Only an operation without results has its arguments straight after the first word.
        while (!tokens.at("(")) {
            results.add(variable(type(word)));
            if (!tokens.accept(",")) {
                tokens.expect("=");
            }
            word = tokens.word();
        }
        String name = results.isEmpty() ? word : results.get(0).name();
        Map<String, List<Operand>> arguments = new HashMap<>();
        tokens.list("(", ")", () -> argument(name, arguments));
        if (tokens.at("[")) {
            tokens.list("[", "]", () -> argument(name, arguments));
        }
        List<Block> blocks = new ArrayList<>();
        while (!tokens.accept(";")) {
            if (!tokens.at("(") && !tokens.at("{")) {
                throw tokens.expected("';'");
            }
            blocks.add(nested(this::block));
        }
        return new Operation(word, arguments, results, blocks);
    }

    private String argument(String owner, Map<String, List<Operand>> arguments) {
        String key = tokens.word();
        tokens.expect("=");
        arguments.put(key, tokens.at("(") ? tokens.list("(", ")", () -> operand(owner)) : List.of(operand(owner)));
        return key;
    }

    private Operand operand(String owner) {
        String word = tokens.word();
        return tokens.at("(") || tokens.at("<") ? nested(() -> literal(owner, type(word))) : new Block.Variable(word);
    }

    private Operand literal(String owner, Type type) {
        long[] shape = type.shape();
        ElementType element = ElementType.named(type.element()).orElse(null);
        if (shape == null || type.element().equals("string")) {
            return new Block.Texts(texts());
        }
        if (element == null) {
            throw tokens.error("constants of type " + type.element() + " are not supported");
        }
        tokens.expect("(");
        Tensor tensor = tokens.accept("BLOBFILE")
                ? blob(owner, element, shape)
                : constants.ofNumbers(owner, element, shape, numbers());
        tokens.expect(")");
        return new Block.Numbers(tensor);
    }

    private Tensor blob(String owner, ElementType element, long[] shape) {
        tokens.expect("(", "path", "=");
        Operand path = operand(owner);
        tokens.expect(",", "offset", "=");
        Operand offset = operand(owner);
        tokens.expect(")");
        if (path instanceof Block.Texts file
                && offset instanceof Block.Numbers at
                && at.tensor().count() == 1) {
            return constants.ofBlob(
                    owner,
                    element,
                    shape,
                    String.join("", file.values()),
                    at.tensor().getLong(0));
        }
        throw tokens.error("a blob needs a path and an offset");
    }

    /** The numbers of a tensor literal. Its brackets are skipped, because the type gives the shape. */
    private double[] numbers() {
        DoubleStream.Builder numbers = DoubleStream.builder();
        while (!tokens.at(")")) {
            if (!tokens.accept("[") && !tokens.accept("]") && !tokens.accept(",")) {
                numbers.add(number(tokens.word()));
            }
        }
        return numbers.build().toArray();
    }

    /** The items of a string, list or dictionary, as they are written. */
    private List<String> texts() {
        tokens.expect("(");
        List<String> texts = new ArrayList<>();
        while (!tokens.accept(")")) {
            if (tokens.atString()) {
                texts.add(tokens.string());
            } else if (tokens.at("(")) {
                texts.addAll(nested(this::texts));
            } else if (Stream.of("[", "]", "{", "}", ",").noneMatch(tokens::accept)) {
                String word = tokens.word();
                tokens.skip("<", ">");
                if (!tokens.at("(")) {
                    texts.add(word);
                }
            }
        }
        return texts;
    }

    private double number(String word) {
        try {
            return switch (word) {
                case "true" -> 1;
                case "false" -> 0;
                case "inf" -> Double.POSITIVE_INFINITY;
                case "-inf" -> Double.NEGATIVE_INFINITY;
                case "nan", "-nan" -> Double.NaN;
                default -> Double.parseDouble(word);
            };
        } catch (NumberFormatException e) {
            throw tokens.error("'" + word + "' is not a number");
        }
    }

    private TensorSpec variable() {
        return variable(type(tokens.word()));
    }

    private TensorSpec variable(Type type) {
        String name = tokens.word();
        long[] shape = type.shape();
        DataType declared =
                ElementType.named(type.element()).map(ElementType::declared).orElse(DataType.UNDEFINED);
        return shape == null ? new TensorSpec(name, declared, null) : TensorSpec.of(name, declared, shape);
    }

    private Type type(String word) {
        if (!word.equals("tensor")) {
            boolean scalar = !tokens.at("<");
            tokens.skip("<", ">");
            return new Type(word, scalar ? new long[0] : null);
        }
        tokens.expect("<");
        String element = tokens.word();
        tokens.expect(",");
        long[] shape = tokens.list("[", "]", () -> tokens.accept("?") ? -1 : (long) number(tokens.word())).stream()
                .mapToLong(Long::longValue)
                .toArray();
        tokens.expect(">");
        return new Type(element, shape);
    }

    private <T> T nested(Supplier<T> part) {
        if (++nesting > maxNesting) {
            throw tokens.error("it nests past the limit of " + maxNesting + " levels");
        }
        T parsed = part.get();
        nesting--;
        return parsed;
    }
}
