package io.millrace.engine.internal.runtime;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import io.millrace.engine.internal.graph.Attribute;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Carries strings to the runtime and back. Its Java API passes JNI's modified UTF-8 as if it were UTF-8, which garbles
 * NUL and every character past U+FFFF, such as an emoji. So those travel as private-use characters, in the graph and in
 * its inputs alike.
 */
final class RuntimeStrings {
    private static final int SHIFT = 0xE000 - Character.MIN_SURROGATE;
    private static final char NUL = 0xE800;

    /** The runtime's default, en_US.UTF-8, is missing from most Linux images. This one changes case alike. */
    private static final Optional<String> LOCALE = Optional.of("C.UTF-8")
            .filter(locale -> System.getProperty("os.name").equals("Linux"));

    private RuntimeStrings() {}

    static Graph prepare(Graph graph) {
        Map<String, Tensor> constants = new LinkedHashMap<>(graph.constants());
        constants.replaceAll((name, tensor) -> escape(tensor));
        return graph.withConstants(constants)
                .withNodes(graph.nodes().stream().map(RuntimeStrings::prepare).toList());
    }

    static OnnxTensor stage(Tensor tensor) throws OrtException {
        return OnnxTensor.createTensor(
                Ort.environment(), escape(tensor).strings().toArray(String[]::new), tensor.shape());
    }

    static Tensor copyOut(OnnxTensor value) throws OrtException {
        List<String> strings = new ArrayList<>();
        collect(value.getValue(), strings);
        return Tensor.ofStrings(strings, value.getInfo().getShape());
    }

    private static void collect(Object nested, List<String> strings) {
        if (nested instanceof Object[] items) {
            for (Object item : items) {
                collect(item, strings);
            }
        } else {
            strings.add(unescape((String) nested));
        }
    }

    private static Node prepare(Node node) {
        Map<String, Attribute> attributes = new HashMap<>(node.attributes());
        attributes.replaceAll((name, attribute) -> escape(attribute));
        if (node.op().equals("StringNormalizer")) {
            LOCALE.ifPresent(locale -> attributes.putIfAbsent("locale", new Attribute.Text(locale)));
        }
        return new Node(node.name(), node.op(), node.inputs(), node.outputs(), attributes);
    }

    private static Attribute escape(Attribute attribute) {
        if (attribute instanceof Attribute.Text text) {
            return new Attribute.Text(escape(text.value()));
        } else if (attribute instanceof Attribute.Texts texts) {
            return new Attribute.Texts(
                    texts.values().stream().map(RuntimeStrings::escape).toList());
        } else if (attribute instanceof Attribute.Array array) {
            return new Attribute.Array(escape(array.value()));
        } else if (attribute instanceof Attribute.Subgraph subgraph) {
            return new Attribute.Subgraph(prepare(subgraph.value()));
        }
        return attribute;
    }

    private static Tensor escape(Tensor tensor) {
        return tensor.type() == DataType.STRING
                ? Tensor.ofStrings(
                        tensor.strings().stream().map(RuntimeStrings::escape).toList(), tensor.shape())
                : tensor;
    }

    private static String escape(String text) {
        char[] chars = text.toCharArray();
        boolean changed = false;
        for (int i = 0; i < chars.length; i++) {
            if (chars[i] == 0 || Character.isSurrogate(chars[i])) {
                chars[i] = chars[i] == 0 ? NUL : (char) (chars[i] + SHIFT);
                changed = true;
            }
        }
        return changed ? new String(chars) : text;
    }

    private static String unescape(String text) {
        char[] chars = text.replace(NUL, '\0').toCharArray();
        for (int i = 1; i < chars.length; i++) {
            char high = (char) (chars[i - 1] - SHIFT);
            char low = (char) (chars[i] - SHIFT);
            if (Character.isSurrogatePair(high, low)) {
                chars[i - 1] = high;
                chars[i] = low;
            }
        }
        return new String(chars);
    }
}
