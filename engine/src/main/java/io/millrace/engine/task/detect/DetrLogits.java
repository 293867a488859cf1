package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.store.HubConfig;
import io.millrace.engine.internal.task.ImageProcessor;
import io.millrace.engine.internal.task.Probabilities;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A detection transformer with no postprocessing in its graph, as Transformers and RF-DETR export them.
 *
 * @param logits the output with a row of class logits for each query
 * @param boxes the output with each query's centre and size, in fractions
 */
record DetrLogits(String logits, String boxes) {
    private static final DetrLogits RF_DETR = new DetrLogits("labels", "dets");
    private static final List<DetrLogits> NAMINGS =
            List.of(new DetrLogits("logits", "pred_boxes"), new DetrLogits("pred_logits", "pred_boxes"), RF_DETR);

    /** Transformers' models whose last class means "no object", and whose scores are a softmax. */
    private static final Set<String> SOFTMAX_TYPES = Set.of("detr", "table-transformer", "yolos");

    /** Those with a sigmoid that take RT-DETR's pixels. */
    private static final String RT_DETR_TYPES = "rt_detr.*|d_fine";

    private static final String PIXEL_MASK = "pixel_mask";
    private static final int SHORTEST_EDGE = 800;
    private static final int LONGEST_EDGE = 1333;

    static Optional<DetrLogits> outputs(Model model) {
        return NAMINGS.stream()
                .filter(names -> OutputMatrix.named(model, names.logits)
                                .filter(output -> output.rank() == 3)
                                .isPresent()
                        && OutputMatrix.named(model, names.boxes)
                                .filter(output -> OutputMatrix.fits(output, 1, -1, 4))
                                .isPresent())
                .findFirst();
    }

    DetectorPlan plan(Model model, DetectorSettings settings) {
        Map<String, Tensor> otherInputs = pixelMask(model);
        Supplier<OutputMatrix> trial = () -> new OutputMatrix(
                TrialRun.outputs(model, Detr.INPUT.forModel(model, settings.overrides()), otherInputs), logits);
        String type = HubConfig.model(model).path("model_type").asText();
        boolean softmax =
                type.isEmpty() ? !equals(RF_DETR) && findsNoObject(trial.get()) : SOFTMAX_TYPES.contains(type);
        long declared = OutputMatrix.named(model, logits).orElseThrow().shape()[2];
        int width = declared > 0 ? (int) declared : trial.get().width();
        // RF-DETR has a column more than it has classes, unless its numbers are COCO's.
        int listed = settings.labels(model, List.of()).size();
        int classes = softmax || (equals(RF_DETR) && listed == width - 1 && width != Coco.IDS + 1) ? width - 1 : width;
        return new DetectorPlan(
                model,
                preprocessing(model, softmax).forModel(model, settings.overrides()),
                otherInputs,
                settings.suppression(Suppression.none(0.5)),
                ClassNames.of(model, settings.labels(model, Coco.namesFor(classes)), 0, classes),
                (outputs, input, minScore) -> read(outputs, input, minScore, classes, softmax));
    }

    /** With a sigmoid, one query may stand for several classes. */
    private List<Candidate> read(
            Map<String, Tensor> outputs, Placement input, double minScore, int classes, boolean softmax) {
        OutputMatrix values = new OutputMatrix(outputs, logits);
        OutputMatrix centres = new OutputMatrix(outputs, boxes);
        List<Candidate> candidates = new ArrayList<>();
        for (int query = 0; query < values.count(); query++) {
            Box box = centres.centreAndSize(query).scaled(input.width(), input.height());
            if (softmax) {
                int best = values.best(query, 0, classes);
                double[] row = values.row(query, 0).stream()
                        .mapToDouble(Double::doubleValue)
                        .toArray();
                candidates.add(new Candidate(best, Probabilities.softmax(row)[best], box));
                continue;
            }
            for (int classId = 0; classId < classes; classId++) {
                double score = Probabilities.sigmoid(values.get(query, classId));
                if (score > minScore) {
                    candidates.add(new Candidate(classId, score, box));
                }
            }
        }
        return candidates;
    }

    private Preprocessing preprocessing(Model model, boolean softmax) {
        Preprocessing anySize = Detr.INPUT.withSize(LONGEST_EDGE, SHORTEST_EDGE).withFit(Fit.SHORTEST_EDGE);
        if (HubConfig.preprocessor(model).isMissingNode()) {
            String type = HubConfig.model(model).path("model_type").asText();
            if (!softmax && !type.isEmpty() && !equals(RF_DETR) && !type.matches(RT_DETR_TYPES)) {
                throw model.refusal("a " + type + " model needs its preprocessor_config.json beside its config.json");
            }
            return softmax
                    ? anySize.withImageNetStatistics()
                    : equals(RF_DETR) ? Detr.INPUT.withImageNetStatistics() : Detr.INPUT;
        }
        ImageProcessor processor = new ImageProcessor(model);
        return processor.keepsRatio() ? processor.uncropped(LONGEST_EDGE) : processor.preprocessing();
    }

    /** In a picture of nothing, a softmax model puts its last class first. A sigmoid model's logits are negative. */
    private static boolean findsNoObject(OutputMatrix logits) {
        int last = logits.width() - 1;
        long empty = IntStream.range(0, logits.count())
                .filter(query -> logits.best(query, 0, logits.width()) == last && logits.get(query, last) > 0)
                .count();
        return empty > logits.count() / 2;
    }

    /** The picture is never padded, so all of it counts. The graph resizes the mask itself. */
    private static Map<String, Tensor> pixelMask(Model model) {
        return model.inputs().stream()
                .filter(spec -> spec.name().equals(PIXEL_MASK))
                .collect(Collectors.toMap(TensorSpec::name, spec -> {
                    long[] shape = Arrays.stream(spec.shape()).map(Math::abs).toArray();
                    long[] ones = new long[Tensor.zeros(DataType.UINT8, shape).count()];
                    Arrays.fill(ones, 1);
                    return Tensor.of(ones, shape).cast(spec.type());
                }));
    }
}
