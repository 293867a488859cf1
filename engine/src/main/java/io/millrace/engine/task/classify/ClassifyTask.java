package io.millrace.engine.task.classify;

import io.millrace.engine.Engine;
import io.millrace.engine.Model;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.task.CentreCrop;
import io.millrace.engine.internal.task.LabelFile;
import io.millrace.engine.internal.task.ModelFamily;
import io.millrace.engine.internal.task.RegionHandler;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.YoloTask;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a picture's most likely classes. Whatever is not set follows the model's family.
 *
 * <pre>{@code
 * ClassifyTask task = ClassifyTask.builder().top(3).build();
 * }</pre>
 */
public final class ClassifyTask implements PictureTask<Classifications> {
    private static final long serialVersionUID = 1L;

    private final @Nullable String family;
    private final @Nullable String output;
    private final int top;
    private final List<String> labels;
    private final Preprocessing.Overrides overrides;

    private ClassifyTask(Builder builder) {
        family = builder.family;
        output = builder.output;
        top = builder.top;
        labels = builder.labels;
        overrides = builder.overrides;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The family that a model certainly belongs to, if any. */
    public static Optional<String> familyOf(Model model) {
        return ModelFamily.certain(model, ClassifierFamily.all()).map(ClassifierFamily::name);
    }

    @Override
    public Class<Classifications> answerType() {
        return Classifications.class;
    }

    @Override
    public PictureHandler<Classifications> openForPictures(TaskContext context) {
        Model model = context.model();
        YoloTask.checkExportedFor(model, "classify");
        ClassifierFamily kind = ModelFamily.choose(model, ClassifierFamily.all(), family, "family");
        Preprocessing preprocessing = kind.preprocessing(model).forModel(model, overrides);
        CentreCrop crop = kind.crop(model);
        ClassScores scores = ClassScores.of(model, kind.name(), preprocessing, output);
        kind.misfit(model, scores).ifPresent(reason -> {
            throw ModelFamily.misfit(model, kind.name(), reason);
        });
        List<String> names = names(model, scores.count());
        String input = Preprocessing.pictureInput(model).name();
        Engine engine = context.load(model);
        RegionHandler<Classifications> handler = (picture, region) -> {
            int width = picture.width();
            int height = picture.height();
            return Step.run(
                    engine,
                    Map.of(input, crop.apply(preprocessing, picture.crop(region))),
                    outputs -> new Classifications(width, height, best(scores.read(outputs), names)));
        };
        TrialRun.checkFit(model, kind.name(), handler.prepare(TrialRun.picture()));
        return handler;
    }

    private List<String> names(Model model, int count) {
        // A model with several outputs has its own labels for one of them at most.
        boolean ownApply =
                ClassScores.outputs(model).size() == 1 || model.labels().size() == count;
        List<String> names = labels.isEmpty() && ownApply ? model.labels() : labels;
        if (!names.isEmpty() && names.size() != count) {
            throw model.refusal("it has " + count + " classes, but there are " + names.size()
                    + " labels; set classify.labels to one name for each class");
        }
        return names;
    }

    private List<Classification> best(double[] scores, List<String> names) {
        return IntStream.range(0, scores.length)
                .boxed()
                .sorted(Comparator.comparingDouble(id -> -scores[id]))
                .limit(top)
                .map(id -> new Classification(id < names.size() ? names.get(id) : id.toString(), id, scores[id]))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** Each method throws an {@link IllegalArgumentException} for a value that no model could take. */
    public static final class Builder {
        private @Nullable String family;
        private @Nullable String output;
        private int top = 5;
        private List<String> labels = List.of();
        private Preprocessing.Overrides overrides = Preprocessing.Overrides.NONE;

        private Builder() {}

        /** A name such as {@code imagenet}. It is needed only where the model cannot be recognised. */
        public Builder family(String name) {
            family = ModelFamily.named(name, ClassifierFamily.all()).name();
            return this;
        }

        /** The output to read, for a model that has several. */
        public Builder output(String name) {
            output = name;
            return this;
        }

        /** How many classes are given, best first. The default is 5. */
        public Builder top(int count) {
            if (count < 1) {
                throw new IllegalArgumentException("the number of classes must be at least 1, not " + count);
            }
            top = count;
            return this;
        }

        /** Names the classes, in their order, in place of the model's own names. */
        public Builder labels(List<String> names) {
            labels = List.copyOf(names);
            return this;
        }

        /** Reads the names now, from a UTF-8 file with one on each line, YAML or JSON. */
        public Builder labels(Path file) {
            return labels(LabelFile.read(file));
        }

        public Builder preprocessing(Preprocessing.Overrides changes) {
            overrides = changes;
            return this;
        }

        public ClassifyTask build() {
            return new ClassifyTask(this);
        }
    }
}
