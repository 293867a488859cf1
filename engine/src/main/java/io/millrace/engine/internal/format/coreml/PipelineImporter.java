package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.Limits;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.ComputeType;
import io.millrace.engine.internal.format.ImportedModel;
import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.TensorSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Imports the stages of a Core ML pipeline into one graph, and connects them by their feature names. A model that is
 * not a pipeline is a single stage.
 */
final class PipelineImporter {
    static final String OLDER_TYPE = "this is Core ML's older neural-network type; export it again as an ML program,"
            + " with coremltools.convert(..., convert_to=\"mlprogram\")";

    private static final Map<Integer, String> COLOUR_SPACES = Map.of(10, "grey", 20, "rgb", 30, "bgr", 40, "grey");

    private final ImportState state;
    private final Map<String, TensorSpec> features = new HashMap<>();
    private final Map<String, DataType> declared = new HashMap<>();
    private final Map<String, String> metadata = new TreeMap<>();
    private final Set<String> pictures = new HashSet<>();
    private final Set<String> offered = new HashSet<>();
    private List<String> outputs = List.of();

    PipelineImporter(Limits limits) {
        state = new ImportState(limits);
    }

    void add(Wire.Model model, Weights constants) {
        Wire.Description description = model.getDescription();
        switch (model.getKindCase()) {
            case PROGRAM ->
                add(new MilProtoReader(constants).function(model.getProgram(), main(description)), description);
            case SUPPRESSION -> add(model.getSuppression(), description);
            case PIPELINE -> add(model.getPipeline(), description, constants);
            case CLASSIFIER_PIPELINE -> add(model.getClassifierPipeline().getPipeline(), description, constants);
            case REGRESSOR_PIPELINE -> add(model.getRegressorPipeline().getPipeline(), description, constants);
            case NETWORK, NETWORK_CLASSIFIER, NETWORK_REGRESSOR -> throw new ModelException(OLDER_TYPE);
            case KIND_NOT_SET ->
                throw new ModelException("it holds a model that is neither an ML program nor a"
                        + " suppression stage; export one with coremltools.convert(..., convert_to=\"mlprogram\")");
        }
    }

    void add(Block main, Wire.Description description) {
        describe(description);
        List<TensorSpec> results = new CoreMlImporter(state)
                .translate(main, main.inputs().stream().map(this::feature).toList());
        main.operations().forEach(operation -> operation.results().forEach(r -> declared.put(r.name(), r.type())));
        outputs = main.outputs();
        for (int i = 0; i < results.size(); i++) {
            features.put(outputs.get(i), results.get(i));
        }
    }

    /**
     * Static output shapes are left to the runtime. Flexible ones are declared, because its inference may lose
     * dimensions.
     */
    ImportedModel imported() {
        state.unsupported().throwIfAny();
        Map<String, TensorSpec> values = new LinkedHashMap<>();
        for (String name : outputs) {
            TensorSpec value = written(name);
            DataType type = declared.getOrDefault(name, DataType.UNDEFINED);
            values.put(
                    name,
                    type == DataType.UNDEFINED
                            ? TensorSpec.unknown(value.name())
                            : new TensorSpec(cast(value, type), type, value.isFixed() ? null : value.axes()));
        }
        return new ImportedModel(state.finish(values), metadata, state.labels());
    }

    private void add(Wire.Pipeline pipeline, Wire.Description description, Weights constants) {
        describe(description);
        pipeline.getStageList().forEach(stage -> add(stage, constants));
        outputs =
                description.getOutputList().stream().map(Wire.Feature::getName).toList();
    }

    private void add(Wire.Suppression stage, Wire.Description description) {
        describe(description);
        GraphBuilder graph = state.graph().scope("suppression/");
        TensorSpec scores = written(stage.getScoresInput());
        TensorSpec boxes = written(stage.getBoxesInput());
        Wire.Feature.Range rows = description.getOutputList().stream()
                .flatMap(output -> rows(output.getKind().getArray()).stream())
                .findFirst()
                .orElse(Wire.Feature.Range.newBuilder().setMost(-1).build());
        NonMaxSuppression suppression =
                new NonMaxSuppression(graph, stage.getPickTop().getPerClass(), rows.getLeast(), rows.getMost());
        String kept = suppression.kept(
                boxes.name(),
                scores.name(),
                threshold(stage.getIouInput(), stage.getIou()),
                threshold(stage.getMinScoreInput(), stage.getMinScore()));
        features.put(stage.getScoresOutput(), matrix(suppression.rows(scores.name(), kept)));
        features.put(stage.getBoxesOutput(), matrix(suppression.rows(boxes.name(), kept)));
        outputs = List.of(stage.getScoresOutput(), stage.getBoxesOutput());
        state.label(
                stage.hasLabels()
                        ? stage.getLabels().getValueList()
                        : stage.getNumericLabels().getValueList().stream()
                                .map(String::valueOf)
                                .toList());
    }

    private static TensorSpec matrix(String value) {
        return TensorSpec.of(value, DataType.FLOAT32, -1, -1);
    }

    /** How many boxes a suppression stage gives, if it says. */
    private static Optional<Wire.Feature.Range> rows(Wire.Feature.Array array) {
        return array.getRanges().getAxisList().stream().findFirst().or(() -> array.getShapeList().stream()
                .findFirst()
                .filter(rows -> rows > 0)
                .map(rows -> Wire.Feature.Range.newBuilder()
                        .setLeast(rows)
                        .setMost(rows)
                        .build()));
    }

    private String threshold(String name, double fallback) {
        return features.containsKey(name) || offered.contains(name)
                ? feature(TensorSpec.of(name, DataType.FLOAT32)).name()
                : state.graph().scalar(fallback);
    }

    private void describe(Wire.Description description) {
        description.getMetadata().getUserDefinedMap().forEach(metadata::putIfAbsent);
        List<Wire.Feature> inputs = description.getFunctionList().stream()
                .filter(function -> function.getName().equals(main(description)))
                .findFirst()
                .map(Wire.Description.Signature::getInputList)
                .orElse(description.getInputList());
        for (Wire.Feature input : inputs) {
            offered.add(input.getName());
            String pixels = COLOUR_SPACES.get(input.getKind().getImage().getColourSpace());
            if (pixels != null && !features.containsKey(input.getName())) {
                pictures.add(input.getName());
                metadata.putIfAbsent(ImportedModel.RAW_PIXELS, pixels);
            }
        }
    }

    private static String main(Wire.Description description) {
        return description.getDefaultFunction().isEmpty() ? "main" : description.getDefaultFunction();
    }

    /** What a stage reads: an earlier stage's output, or else an input of the whole model. */
    private TensorSpec feature(TensorSpec wanted) {
        TensorSpec known = features.get(wanted.name());
        if (known != null) {
            return new TensorSpec(known.name(), known.type(), wanted.axes());
        }
        if (wanted.type() == DataType.UNDEFINED) {
            state.unsupported().add("a state, or another input that is not a tensor", wanted.name());
        }
        TensorSpec input = pictures.contains(wanted.name())
                ? new TensorSpec(wanted.name(), DataType.FLOAT32, wanted.axes())
                : wanted;
        state.input(input);
        DataType computed = ComputeType.of(wanted.type());
        TensorSpec value = new TensorSpec(cast(input, computed), computed, wanted.axes());
        features.put(wanted.name(), value);
        return value;
    }

    private TensorSpec written(String name) {
        TensorSpec value = features.get(name);
        if (value == null) {
            throw new ModelException("no stage of the pipeline writes '" + name + "'");
        }
        return value;
    }

    private String cast(TensorSpec value, DataType type) {
        return value.type() == type
                ? value.name()
                : state.graph().scope(value.name() + "/cast").cast(value.name(), type);
    }
}
