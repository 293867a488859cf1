package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.TensorSpec;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One layer of a network.
 *
 * @param inputs the output port that feeds each input
 * @param consumed all the output ports of the network that feed some layer
 */
record Layer(XmlElement xml, List<Source> inputs, Set<Source> consumed) {
    /** An output port, by the ids of its layer and of itself. */
    record Source(String layer, String port) {}

    /** Tensor names are joined by commas, and a comma inside one has a backslash. */
    private static final Pattern BETWEEN_NAMES = Pattern.compile("(?<!\\\\),");

    String id() {
        return xml.get("id");
    }

    String name() {
        return xml.get("name");
    }

    String type() {
        return xml.get("type");
    }

    XmlElement data() {
        return xml.child("data");
    }

    List<Source> sources() {
        return ports().map(port -> new Source(id(), port.get("id"))).toList();
    }

    /** The outputs as the file declares them, each under one of its names. */
    List<TensorSpec> outputs() {
        List<XmlElement> ports = ports().toList();
        return IntStream.range(0, ports.size())
                .mapToObj(i -> TensorSpec.of(
                        tensorName(ports.get(i), ports.size() == 1 ? name() : name() + "." + i),
                        ElementTypes.stored(data().attributes()
                                .getOrDefault("element_type", ports.get(i).get("precision"))),
                        ports.get(i)
                                .all("dim")
                                .mapToLong(dim -> length(dim.text()))
                                .toArray()))
                .toList();
    }

    /** The {@code shape} attribute, with -1 for a dynamic length. */
    long[] shape() {
        return items(data().get("shape")).mapToLong(Layer::length).toArray();
    }

    /** The name that OpenVINO's {@code get_any_name} picks from a tensor's names. */
    static String anyName(String names, String fallback) {
        return names(names).min(Comparator.naturalOrder()).orElse(fallback);
    }

    /** The items of a list in an attribute. */
    static Stream<String> items(String list) {
        return Arrays.stream(list.split(",", -1)).map(String::strip).filter(item -> !item.isEmpty());
    }

    /** An error in what the file says of this layer. */
    ModelException malformed(RuntimeException cause) {
        String reason = String.valueOf(cause.getMessage()).replaceAll("\\s+", " ");
        return new ModelException(this + " is malformed: " + reason, cause);
    }

    @Override
    public String toString() {
        return type() + " layer '" + name() + "'";
    }

    /**
     * A tensor also lists the names of tensors that were optimised away. Its own name is the one that its layer has.
     */
    private String tensorName(XmlElement port, String fallback) {
        boolean own = !inputs.isEmpty() && names(port.get("names")).anyMatch(name()::equals);
        return own ? name() : anyName(port.get("names"), fallback);
    }

    private static Stream<String> names(String joined) {
        return BETWEEN_NAMES
                .splitAsStream(joined)
                .filter(name -> !name.isEmpty())
                .map(name -> name.replace("\\,", ","));
    }

    private Stream<XmlElement> ports() {
        return xml.child("output").all("port");
    }

    private static long length(String text) {
        return text.equals("?") || text.contains("..") ? -1 : Long.parseLong(text);
    }
}
