package io.millrace.engine.internal.format;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The rule for each operator of a source format. A rule adds the ONNX nodes for one source node, and returns the values
 * of that node's outputs.
 *
 * @param <C> the node as the format's rules see it
 * @param <V> a value in the graph that is being built
 */
public final class RuleTable<C extends RuleContext, V> {
    private static final Pattern WORD = Pattern.compile("\\w+");
    private static final Pattern PAIR = Pattern.compile("(\\w+)=(\\w+)");

    private final Map<String, Function<C, List<V>>> rules;

    /** A table in which operator names match if they are equal in this order. */
    public RuleTable(Comparator<String> names) {
        rules = new TreeMap<>(names);
    }

    /** Adds a rule with one output, for each of the operators, which are separated by spaces. */
    public void add(String operators, Function<C, V> rule) {
        addMultiOutput(operators, node -> List.of(rule.apply(node)));
    }

    /** Adds a rule with any number of outputs. */
    public void addMultiOutput(String operators, Function<C, List<? extends V>> rule) {
        WORD.matcher(operators).results().map(MatchResult::group).forEach(operator -> {
            if (rules.put(operator, node -> List.copyOf(rule.apply(node))) != null) {
                throw new IllegalStateException("two rules for " + operator);
            }
        });
    }

    /**
     * Adds operators that differ only in the ONNX operator that they become.
     *
     * @param pairs such as {@code "real_div=Div maximum=Max"}
     * @param rule gets the node and the ONNX operator's name
     */
    public void addRenamed(String pairs, BiFunction<C, String, V> rule) {
        PAIR.matcher(pairs).results().forEach(pair -> add(pair.group(1), node -> rule.apply(node, pair.group(2))));
    }

    public Optional<Function<C, List<V>>> find(String operator) {
        return Optional.ofNullable(rules.get(operator));
    }

    public SortedSet<String> operators() {
        return new TreeSet<>(rules.keySet());
    }
}
