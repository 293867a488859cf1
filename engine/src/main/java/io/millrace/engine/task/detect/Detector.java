package io.millrace.engine.task.detect;

import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Internal;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.internal.pass.shape.ShapeHint;
import io.millrace.engine.internal.task.BoxHandler;
import io.millrace.engine.internal.task.FrameChange;
import io.millrace.engine.internal.task.TrialRun;
import io.millrace.engine.internal.task.VideoContext;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.tensor.Tensor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A loaded detector, on which the tasks with boxes are built.
 *
 * @hidden
 */
@Internal
public final class Detector {
    private static final Logger LOG = LoggerFactory.getLogger(Detector.class);

    /** No decoded box has its centre this many input sizes away. */
    private static final int FAR = 4;

    /**
     * A detection with what the model gave for it.
     *
     * @param inputBox its box in the input's pixels, not clipped
     * @param extras the values after the class scores: mask weights, keypoints or an angle
     */
    public record Instance(Detection detection, Box inputBox, List<Double> extras) {}

    /**
     * All that one run found.
     *
     * @param region the part of the picture that was searched
     */
    public record Found(
            int width,
            int height,
            Box region,
            Placement placement,
            List<Instance> instances,
            Map<String, Tensor> outputs) {}

    private final Engine engine;
    private final String modelName;
    private final String input;
    private final Preprocessing preprocessing;
    private final Map<String, Tensor> otherInputs;
    private final Suppression suppression;
    private final ClassNames names;
    private final DetectorPlan.Decoder decoder;
    private final IntPredicate wanted;
    private final boolean rotated;
    private final RegionSearch changes;
    /** Null unless the model is run only where a video's frames have changed. */
    private @Nullable VideoContext video;

    /** Loads the plan's model, and refuses it unless its outputs for a trial picture are scores and decoded boxes. */
    Detector(TaskContext context, String family, DetectorPlan plan, List<String> classes, boolean rotated) {
        Model model = plan.model();
        modelName = model.name();
        input = Preprocessing.pictureInput(model).name();
        preprocessing = plan.preprocessing();
        otherInputs = plan.otherInputs();
        suppression = plan.suppression();
        names = plan.names();
        decoder = plan.decoder();
        this.rotated = rotated;
        changes = new RegionSearch(this::run, suppression);
        if (model.inputs().size() > 1 + otherInputs.size()) {
            throw model.refusal("it takes more than a picture: " + model.inputs());
        }
        wanted = names.filter(classes, modelName, "detect.classes");
        engine = context.load(ShapeHint.attach(model, plan.preprocessing().shape()));
        Preprocessing.Prepared trial = preprocessing.apply(TrialRun.picture());
        TrialRun.checkFit(
                model,
                family,
                Step.run(
                        engine,
                        inputs(trial),
                        outputs -> checkAll(outputs, trial.placement(), Yolo.describesItself(model))));
    }

    /** From now on searches only the changed regions of a video's frames, unless the model fails at their sizes. */
    void searchChangesOf(VideoContext frames) {
        Picture trial = TrialRun.picture();
        Placement window =
                preprocessing.place(trial).window(new Box(0, 0, SearchWindow.STRIDE, 3 * SearchWindow.STRIDE));
        try {
            checkAll(engine.run(inputs(preprocessing.apply(trial, window))), window, true);
            video = frames;
        } catch (RecordException e) {
            LOG.debug("{} does not run on a window of its input", modelName, e);
        }
    }

    /** A handler whose answer is the detections themselves. */
    public BoxHandler<Detections> handler() {
        return handler(found -> new Detections(
                found.width(),
                found.height(),
                found.instances().stream().map(Instance::detection).collect(Collectors.toCollection(ArrayList::new))));
    }

    public <R> BoxHandler<R> handler(Function<Found, R> answer) {
        return new BoxHandler<>((picture, region) -> find(picture, region, answer), classes -> {
            IntPredicate ids = names.filter(classes, modelName, "the classes of an entry of each");
            return detection -> ids.test(detection.classId());
        });
    }

    private <R> Step<R> find(Picture picture, Box region, Function<Found, R> answer) {
        Optional<FrameChange> change = Optional.ofNullable(video)
                .filter(frames -> region.equals(picture.bounds()))
                .flatMap(frames -> frames.changeIn(picture));
        if (change.isPresent()) {
            Placement full = preprocessing.place(picture);
            return changes.find(picture, full, change.get())
                    .then(boxes -> new Step.Done<>(answer.apply(new Found(
                            picture.width(),
                            picture.height(),
                            region,
                            full,
                            instances(boxes, full, region),
                            Map.of()))));
        }
        Preprocessing.Prepared prepared = preprocessing.applyToCrop(picture, region);
        // Only the picture's size is held on to, so that a batch does not keep its pixels.
        Placement placement = prepared.placement();
        Box crop = picture.cropBounds(region);
        int width = picture.width();
        int height = picture.height();
        return Step.run(
                engine,
                inputs(prepared),
                outputs -> answer.apply(new Found(
                        width,
                        height,
                        crop,
                        placement,
                        instances(candidates(outputs, placement), placement, crop),
                        outputs)));
    }

    private Step<List<Candidate>> run(Picture picture, Placement placement) {
        return Step.run(
                engine, inputs(preprocessing.apply(picture, placement)), outputs -> candidates(outputs, placement));
    }

    private Map<String, Tensor> inputs(Preprocessing.Prepared prepared) {
        Map<String, Tensor> inputs = new HashMap<>(otherInputs);
        inputs.put(input, prepared.tensor());
        return inputs;
    }

    private List<Candidate> candidates(Map<String, Tensor> outputs, Placement placement) {
        Stream<Candidate> candidates = decoder.decode(outputs, placement, suppression.minScore()).stream()
                .map(Candidate::checked)
                .filter(candidate -> wanted.test(candidate.classId()));
        return suppression.select(candidates, rotated);
    }

    private List<Instance> instances(List<Candidate> candidates, Placement placement, Box crop) {
        List<Instance> instances = new ArrayList<>();
        for (Candidate kept : candidates) {
            Box box = placement.toPicture(kept.box()).intersection(crop);
            if (box.area() > 0) {
                Detection detection = new Detection(names.of(kept.classId()), kept.classId(), kept.score(), box);
                instances.add(new Instance(detection, kept.box(), kept.extras));
            }
        }
        return instances;
    }

    /**
     * Checks every candidate, however weak, or throws a {@link RecordException}.
     *
     * @param mayInvert whether weak boxes may have any sign, as YOLO26's do
     */
    private List<Candidate> checkAll(Map<String, Tensor> outputs, Placement placement, boolean mayInvert) {
        List<Candidate> proposed = decoder.decode(outputs, placement, Double.NEGATIVE_INFINITY).stream()
                .map(Candidate::checked)
                .toList();
        List<Candidate> all = proposed.stream()
                .filter(candidate -> candidate.box().area() > 0)
                .toList();
        long inverted = proposed.stream()
                .map(Candidate::box)
                .filter(box -> box.width() < 0 || box.height() < 0)
                .count();
        if (inverted > all.size() && !mayInvert) {
            throw new RecordException(
                    FailureKind.INFERENCE,
                    "read that way, most of its boxes have a negative size, so they are not decoded");
        }
        long far = all.stream()
                .map(Candidate::box)
                .filter(box -> Math.abs(box.centreX()) > FAR * placement.width()
                        || Math.abs(box.centreY()) > FAR * placement.height())
                .count();
        if (far > all.size() / 2) {
            throw new RecordException(FailureKind.INFERENCE, "read that way, its boxes lie far outside the picture");
        }
        return all;
    }
}
