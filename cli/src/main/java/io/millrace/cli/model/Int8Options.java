package io.millrace.cli.model;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.TaskNames;
import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.pass.Optimizer;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.tensor.Tensor;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.Drift;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code compile --int8}: quantises a model on the user's pictures, and says how far its answers moved. */
final class Int8Options {
    private static final int MAX_PICTURES = 200;
    private static final int HOLD_BACK_EVERY = 4;

    @Option(
            names = "--int8",
            required = true,
            description = "Quantise the convolutions. This changes the answers, and prints by how much.")
    boolean wanted;

    @Option(
            names = "--calibrate",
            required = true,
            paramLabel = "DIR",
            description = "Pictures like those that the model will see. A quarter is held back for the comparison.")
    private Path folder = Path.of("");

    @Option(
            names = "--task",
            paramLabel = "TASK",
            converter = TaskNames.class,
            completionCandidates = TaskNames.class,
            description = "The task that prepares the pictures, where the model cannot be recognised.")
    private @Nullable TaskType type;

    Model quantise(Model model, TaskOptions options) throws IOException {
        String name = type == null ? recognise(model) : type.name();
        TaskSetup setup = Job.taskOf(options.pairs(List.of("task=" + name, "model=" + model.name())));
        if (!(setup.type() instanceof PictureTaskType<?> pictures)) {
            throw new CommandFailure("--int8 calibrates on pictures, which the task '" + name + "' does not take");
        }
        Task<?> task = pictures.task(setup.settings());
        Limits limits = setup.model().limits();
        EngineOptions plain = unoptimized(setup);
        try (RunRecorder runs = new RunRecorder(task, model, plain, limits)) {
            Function<Path, Stream<Map<String, Tensor>>> inputs = file -> runs.of(read(file, limits)).stream()
                    .filter(run -> run.model().loadKey().equals(model.loadKey()))
                    .map(RunRecorder.Run::inputs);
            List<Path> usable =
                    files().stream().filter(file -> isUsable(file, inputs)).toList();
            if (usable.size() < 2) {
                throw new CommandFailure(folder + " has " + usable.size() + " pictures that reach the model as it was "
                        + "exported; --calibrate needs at least 2, and is best with 50 or more");
            }
            List<Path> heldBack = IntStream.range(0, usable.size())
                    .filter(i -> i % HOLD_BACK_EVERY == 1)
                    .mapToObj(usable::get)
                    .toList();
            List<Path> samples =
                    usable.stream().filter(file -> !heldBack.contains(file)).toList();
            Model quantised = Optimizer.quantise(
                    model, action -> samples.stream().flatMap(inputs).forEach(action));

            Terminal.note("Calibrated on " + samples.size() + " pictures. On the " + heldBack.size() + " held back:");
            Drift.ofOutputs(model, quantised, plain, heldBack.stream().flatMap(inputs))
                    .forEach(Terminal::result);
            answerDrift(pictures, setup, model, quantised, heldBack).lines().forEach(Terminal::result);
            return quantised;
        }
    }

    private static <R> Drift answerDrift(
            PictureTaskType<R> type, TaskSetup setup, Model original, Model quantised, List<Path> files) {
        Task<R> task = type.task(setup.settings());
        Limits limits = setup.model().limits();
        Drift drift = new Drift();
        try (Predictor<R> before = Predictor.open(task, original, unoptimized(setup), limits);
                Predictor<R> after = Predictor.open(task, quantised, unoptimized(setup), limits)) {
            for (Path file : files) {
                byte[] picture = read(file, limits);
                type.measureDrift(before.predict(picture), after.predict(picture), drift);
            }
        }
        return drift;
    }

    private static EngineOptions unoptimized(TaskSetup setup) {
        return setup.model().options().withOptimize(EngineOptions.Optimize.NONE);
    }

    private static String recognise(Model model) {
        return TaskTypes.recognise(model)
                .map(TaskType::name)
                .orElseThrow(() -> model.refusal("its family is not recognised; add --task and --family"));
    }

    /** Of a large folder, an even spread. */
    private List<Path> files() throws IOException {
        InputFiles.requireAll(List.of(folder));
        List<Path> all = InputFiles.PICTURES.expand(List.of(folder));
        int count = Math.min(all.size(), MAX_PICTURES);
        return IntStream.range(0, count)
                .mapToObj(i -> all.get((int) ((long) i * all.size() / count)))
                .toList();
    }

    private static boolean isUsable(Path file, Function<Path, Stream<Map<String, Tensor>>> inputs) {
        try {
            return inputs.apply(file).findAny().isPresent();
        } catch (RecordException e) {
            Terminal.note("Skipping " + file + ": " + e.getMessage());
            return false;
        }
    }

    private static byte[] read(Path file, Limits limits) {
        try {
            return InputFiles.read(file, limits.maxRecordBytes());
        } catch (IOException e) {
            throw new CommandFailure(file + " cannot be read: " + e, e);
        }
    }
}
