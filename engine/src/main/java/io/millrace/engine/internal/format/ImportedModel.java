package io.millrace.engine.internal.format;

import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.tensor.TensorSpec;
import java.util.List;
import java.util.Map;

/**
 * What a format's reader gives.
 *
 * @param graph its outputs may be {@link TensorSpec#unknown}: the runtime fills them in
 * @param metadata what the model says of itself, under its makers' keys
 * @param labels class names by index, if the format has a place for them; a {@code names} key in the metadata is read
 *     by the caller
 */
public record ImportedModel(Graph graph, Map<String, String> metadata, List<String> labels) {
    /**
     * The metadata key of a model that scales its picture itself, and so takes pixels from 0 to 255. Its value is
     * {@code rgb}, {@code bgr} or {@code grey}.
     */
    public static final String RAW_PIXELS = "millrace.pixels";
}
