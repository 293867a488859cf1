package io.millrace.engine.internal.format.openvino;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.Format;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.graph.Graph;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** OpenVINO's intermediate representation: {@code name.xml} with {@code name.bin}. */
public final class OpenVinoFormat implements Format {
    private static final String EXTENSION = ".xml";

    @Override
    public String name() {
        return "OpenVINO IR";
    }

    @Override
    public boolean isEntry(String fileName) {
        return fileName.toLowerCase(Locale.ROOT).endsWith(EXTENSION);
    }

    @Override
    public ImportedModel read(String entry, ModelFiles files) {
        XmlElement net = XmlElement.parse(files.bytes(entry), files.limits().maxNesting());
        checkVersion(net);
        Weights weights = Weights.open(entry.substring(0, entry.length() - EXTENSION.length()) + ".bin", files, net);
        Graph graph = new OpenVinoImporter(weights, files.limits()).graph(Network.of(net));
        Map<String, String> metadata = metadata(net.child("rt_info"));
        // They tell how many classes there are and how they are numbered, and so which list of labels fits.
        net.child("layers")
                .all("layer")
                .filter(layer -> layer.get("type").equals("DetectionOutput"))
                .forEach(layer -> Stream.of("background_label_id", "num_classes", "decrease_label_id")
                        .filter(key -> !layer.child("data").get(key).isEmpty())
                        .forEach(key -> metadata.put(key, layer.child("data").get(key))));
        List<String> labels = Pattern.compile("\\s+")
                .splitAsStream(metadata.getOrDefault("labels", ""))
                .filter(label -> !label.isEmpty())
                .toList();
        return new ImportedModel(graph, metadata, labels);
    }

    private static void checkVersion(XmlElement net) {
        if (!net.tag().equalsIgnoreCase("net")) {
            throw new ModelException("this XML file is not OpenVINO IR: its root is <" + net.tag() + ">, not <net>");
        }
        if (!Set.of("10", "11").contains(net.get("version"))) {
            throw new ModelException("this is OpenVINO IR version '" + net.get("version")
                    + "', and only 10 and 11 are read; convert the original model again with `ovc`");
        }
        if (!net.child("pre-process").children().isEmpty()) {
            throw new ModelException(
                    "its <pre-process> section is not supported; convert the original model again with `ovc`");
        }
    }

    /** Reads {@code rt_info}, without the conversion parameters: their means and scales are already in the graph. */
    private static Map<String, String> metadata(XmlElement runtimeInfo) {
        Map<String, String> metadata = new TreeMap<>();
        for (String section : List.of("model_info", "framework")) {
            runtimeInfo.children().stream()
                    .filter(child -> key(child).equals(section))
                    .forEach(child -> addLeaves(child, metadata));
        }
        runtimeInfo.children().stream()
                .filter(child -> child.children().isEmpty())
                .forEach(child -> addLeaves(child, metadata));
        return metadata;
    }

    private static void addLeaves(XmlElement entry, Map<String, String> metadata) {
        if (entry.attributes().containsKey("value")) {
            metadata.putIfAbsent(key(entry), entry.get("value"));
        }
        entry.children().forEach(child -> addLeaves(child, metadata));
    }

    private static String key(XmlElement entry) {
        return entry.attributes().getOrDefault("name", entry.tag());
    }
}
