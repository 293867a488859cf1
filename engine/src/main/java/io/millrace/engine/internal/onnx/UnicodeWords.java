package io.millrace.engine.internal.onnx;

import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Gives a text vectoriser back the words that it was trained on. skl2onnx writes scikit-learn's default token pattern
 * as one for ASCII words of any length, which cuts "größe" in two, and finds no bigram "win prize" in "win a prize". A
 * vocabulary with a word of one letter was trained with another pattern.
 */
final class UnicodeWords {
    private static final String EXPORTED = "[a-zA-Z0-9_]+";
    private static final String TRAINED = "[\\pL\\pN_]{2,}";
    private static final Pattern TRAINED_WORD = Pattern.compile(TRAINED);

    private UnicodeWords() {}

    static Graph restore(Graph graph) {
        Map<String, Node> producers = graph.producers();
        List<Node> tokenizers = graph.nodes().stream()
                .filter(UnicodeWords::hasDefaultWords)
                .map(vectorizer -> producers.get(vectorizer.input(0)))
                .map(node -> node != null && node.op().equals("Flatten") ? producers.get(node.input(0)) : node)
                .filter(node -> node != null
                        && node.op().equals("com.microsoft:Tokenizer")
                        && node.text("tokenexp", "").equals(EXPORTED))
                .toList();
        return tokenizers.isEmpty()
                ? graph
                : graph.withNodes(graph.nodes().stream()
                        .map(node -> tokenizers.contains(node) ? node.with("tokenexp", TRAINED) : node)
                        .toList());
    }

    private static boolean hasDefaultWords(Node node) {
        return node.op().equals("TfIdfVectorizer")
                && node.attributes().get("pool_strings") instanceof Attribute.Texts words
                && words.values().stream().allMatch(TRAINED_WORD.asMatchPredicate());
    }
}
