package io.millrace.engine.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ModelFiles;
import io.millrace.engine.internal.source.Folder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The configuration that Transformers and timm save beside a picture model. Each file's JSON becomes one key of the
 * model's metadata, under the file's name.
 */
public final class HubConfig {
    private static final String MODEL = "config.json";
    private static final String PREPROCESSOR = "preprocessor_config.json";

    static final List<String> NAMES = List.of(MODEL, PREPROCESSOR);

    private static final List<String> MODEL_KEYS =
            List.of("architectures", "model_type", "problem_type", "pretrained_cfg", "num_classes", "num_features");
    private static final Pattern OF_A_LIBRARY = Pattern.compile("\"(id2label|pretrained_cfg|model_type)\"");
    private static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private HubConfig() {}

    /** The keys of {@code config.json} that describe the task; a missing node if there is no such file. */
    public static JsonNode model(Model model) {
        return stored(model, MODEL);
    }

    /** {@code preprocessor_config.json}; a missing node if there is no such file. */
    public static JsonNode preprocessor(Model model) {
        return stored(model, PREPROCESSOR);
    }

    /**
     * Adds the files of a folder. Any program may have a {@code config.json}, so one that is not of these libraries is
     * left unopened, and out of the model's hash.
     *
     * @param files the files of that folder
     * @return whether there were any
     */
    static boolean addTo(Map<String, String> metadata, Folder folder, ModelFiles files) {
        ModelFiles peek = new ModelFiles(folder, files.limits());
        if (!peek.exists(MODEL)
                || !OF_A_LIBRARY.matcher(new String(peek.bytes(MODEL), UTF_8)).find()) {
            return false;
        }
        JsonNode config = read(MODEL, files);
        JsonNode names = config.has("id2label") ? config.path("id2label") : config.path("label_names");
        if (names.isContainerNode()) {
            metadata.putIfAbsent("names", names.toString());
        }
        ObjectNode kept = JSON.createObjectNode();
        MODEL_KEYS.stream().filter(config::has).forEach(key -> kept.set(key, config.get(key)));
        metadata.put(MODEL, kept.toString());
        if (files.exists(PREPROCESSOR)) {
            metadata.put(PREPROCESSOR, read(PREPROCESSOR, files).toString());
        }
        return true;
    }

    private static JsonNode read(String name, ModelFiles files) {
        try {
            return JSON.readTree(files.bytes(name));
        } catch (IOException e) {
            throw new ModelException(
                    "'" + name + "' beside it cannot be read: "
                            + String.valueOf(e.getMessage()).replaceAll("\\s+", " "),
                    e);
        }
    }

    private static JsonNode stored(Model model, String name) {
        try {
            return JSON.readTree(model.metadata().getOrDefault(name, ""));
        } catch (IOException e) {
            throw model.refusal("its metadata under '" + name + "' is not JSON");
        }
    }
}
