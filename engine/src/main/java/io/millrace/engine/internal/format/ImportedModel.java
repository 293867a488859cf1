package io.millrace.engine.internal.format;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;

/**
 * The result of an import.
 *
 * @param graph its outputs may be {@link TensorSpec#unknown}, because the runtime infers them later
 * @param metadata the model's own metadata, under the exporter's keys
 * @param labels class names by index, if the format has a field for them; the caller reads the metadata key {@code
 *     names}
 */
public record ImportedModel(Graph graph, Map<String, String> metadata, List<String> labels) {
    /**
     * The metadata key of a model that scales its picture itself, and so takes pixels from 0 to 255. Its value is
     * {@code rgb}, {@code bgr} or {@code grey}.
     */
    public static final String RAW_PIXELS = "millrace.pixels";
}
