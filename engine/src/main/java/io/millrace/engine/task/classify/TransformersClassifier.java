package io.millrace.engine.task.classify;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.store.HubConfig;
import io.millrace.engine.internal.task.CentreCrop;
import io.millrace.engine.internal.task.ImageProcessor;
import java.util.Optional;

/** Hugging Face Transformers' models, with {@code config.json} and {@code preprocessor_config.json}. */
final class TransformersClassifier implements ClassifierFamily {
    @Override
    public String name() {
        return "transformers";
    }

    @Override
    public boolean isShownBy(Model model) {
        JsonNode config = HubConfig.model(model);
        JsonNode architectures = config.path("architectures");
        return HubConfig.preprocessor(model).isObject()
                && !config.has("pretrained_cfg")
                && (architectures.isEmpty()
                        ? !model.labels().isEmpty()
                        : architectures.toString().contains("ImageClassification"));
    }

    @Override
    public boolean worksWithoutMetadata() {
        return false;
    }

    @Override
    public Preprocessing preprocessing(Model model) {
        return new ImageProcessor(model).preprocessing();
    }

    @Override
    public CentreCrop crop(Model model) {
        return new ImageProcessor(model).crop();
    }

    @Override
    public Optional<String> misfit(Model model, ClassScores scores) {
        return HubConfig.model(model).path("problem_type").asText().equals("regression")
                ? Optional.of("by its config.json it is a regression, which has no classes")
                : Optional.empty();
    }
}
