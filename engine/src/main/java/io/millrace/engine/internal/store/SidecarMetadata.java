package io.millrace.engine.internal.store;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ModelFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * The metadata files that exporters leave beside a model. Each top-level key becomes a key of the model's metadata,
 * unless the model has it already: a scalar as its text, anything else as JSON.
 */
final class SidecarMetadata {
    static final List<String> NAMES = List.of("metadata.yaml", "metadata.json", "meta_data.json");

    private SidecarMetadata() {}

    static void addTo(Map<String, String> metadata, ModelFiles files) {
        for (String name : NAMES) {
            if (files.exists(name)) {
                read(name, files)
                        .properties()
                        .forEach(field -> metadata.putIfAbsent(
                                field.getKey(),
                                field.getValue().isValueNode()
                                        ? field.getValue().asText()
                                        : field.getValue().toString()));
            }
        }
    }

    private static JsonNode read(String name, ModelFiles files) {
        // Python writes an unset threshold as Infinity or NaN.
        ObjectMapper mapper = name.endsWith(".yaml")
                ? new YAMLMapper()
                : JsonMapper.builder()
                        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                        .build();
        try {
            return mapper.readTree(files.bytes(name));
        } catch (IOException e) {
            throw new ModelException(
                    "'" + name + "' beside it cannot be read: "
                            + String.valueOf(e.getMessage()).replaceAll("\\s+", " "),
                    e);
        }
    }
}
