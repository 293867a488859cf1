package io.millrace.engine.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Step;
import io.millrace.engine.tensor.Tensor;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;

/** Runs a model on a generated picture, for what its graph and metadata do not say: its outputs' shapes and ranges. */
public final class TrialRun {
    /** Several families may ask about one model while it is being recognised. */
    private static final Map<Model, Map<String, Map<String, Tensor>>> OUTPUTS =
            Collections.synchronizedMap(new WeakHashMap<>());

    private static final int WIDTH = 320;
    private static final int HEIGHT = 240;
    private static final int PATCH = 20;

    private TrialRun() {}

    /** Patches of colour, so that a network's outputs vary from cell to cell. */
    public static Picture picture() {
        int[] colours = new Random(1).ints(WIDTH * HEIGHT / (PATCH * PATCH)).toArray();
        int[] pixels = new int[WIDTH * HEIGHT];
        Arrays.setAll(pixels, i -> colours[i / WIDTH / PATCH * (WIDTH / PATCH) + i % WIDTH / PATCH]);
        BufferedImage patches = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        patches.getRaster().setDataElements(0, 0, WIDTH, HEIGHT, pixels);
        return Picture.of(patches);
    }

    /**
     * Loads the model for one run, on an input of the full size.
     *
     * @param otherInputs what it takes beside the picture
     * @throws ModelException if the run fails
     */
    public static Map<String, Tensor> outputs(Model model, Preprocessing input, Map<String, Tensor> otherInputs) {
        return OUTPUTS.computeIfAbsent(model, key -> Collections.synchronizedMap(new HashMap<>()))
                .computeIfAbsent(Arrays.toString(input.shape()), shape -> run(model, input, otherInputs));
    }

    /** One output of a model that takes only a picture. */
    public static Tensor output(Model model, Preprocessing input, String name) {
        return requireNonNull(outputs(model, input, Map.of()).get(name));
    }

    /**
     * Takes the picture through a task that has just been opened, and refuses the model if the task cannot read its
     * outputs. A run that fails proves nothing, since that may depend on the picture.
     *
     * @param step one run, whose continuation throws a {@link RecordException} for outputs that do not fit
     */
    public static void checkFit(Model model, String family, Step<?> step) {
        Step.Run<?> run = (Step.Run<?>) step;
        List<Map<String, Tensor>> outputs;
        try {
            outputs = run.engine().runAll(run.inputs(), EngineOptions.DEFAULT.timeout());
        } catch (RecordException noVerdict) {
            return;
        }
        try {
            Step<?> unused = run.next().apply(outputs);
        } catch (RecordException e) {
            throw ModelFamily.misfit(model, family, e.failure().message());
        }
    }

    private static Map<String, Tensor> run(Model model, Preprocessing input, Map<String, Tensor> otherInputs) {
        Map<String, Tensor> inputs = new HashMap<>(otherInputs);
        inputs.put(
                Preprocessing.pictureInput(model).name(),
                input.withFit(Fit.STRETCH).apply(picture()).tensor());
        try (Engine engine = model.load(EngineOptions.DEFAULT.withOptimize(EngineOptions.Optimize.NONE))) {
            return engine.run(inputs, EngineOptions.DEFAULT.timeout());
        } catch (RecordException e) {
            throw model.refusal(
                    "it fails on a " + input.width() + " x " + input.height() + " picture: " + e.getMessage());
        }
    }
}
