package io.millrace.cli.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.ModelArgument;
import io.millrace.cli.args.OptimizeOption;
import io.millrace.cli.args.Positive;
import io.millrace.cli.args.TaskNames;
import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.Engine;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.internal.chunked.TensorRoles;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.Task;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.jobs.internal.Job;
import io.millrace.operators.ModelSettings;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import io.millrace.tasks.internal.TensorTaskType;
import io.millrace.tasks.internal.VideoKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "bench",
        description = "Times a warm model, bare or inside a task, with the code that a job runs.",
        footer = {
            "  millrace bench yolov8n.onnx",
            "  millrace bench yolov8n.onnx --task detect --input photo.jpg --json",
            "  millrace bench yolov8n.onnx --input door.mp4 --set video.skip-unchanged=true"
        })
public final class BenchCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Mixin
    private ModelArgument source = new ModelArgument();

    @Option(
            names = "--input",
            paramLabel = "FILE",
            description =
                    "A .npy or .npz; a picture, with --task; or a video, for the cameras that a core serves. By default, noise or a drawn scene.")
    private @Nullable Path input;

    @Option(
            names = "--task",
            paramLabel = "TASK",
            converter = TaskNames.class,
            completionCandidates = TaskNames.class,
            description = "Time the whole task, from the encoded record to its answer.")
    private @Nullable TaskType type;

    @Option(
            names = "--threads",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "The engine's threads (default: 1).")
    private int threads = 1;

    @Option(
            names = "--batch",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "The items in each call (default: 1).")
    private int batch = 1;

    @Option(
            names = "--chunk",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "Time chunks of N time steps of a stream; with --batch, of that many streams at once.")
    private @Nullable Integer chunk;

    @Mixin
    private OptimizeOption optimize = new OptimizeOption();

    @Option(
            names = "--seconds",
            paramLabel = "S",
            converter = Positive.Real.class,
            description = "How long to measure (default: 5).")
    private double seconds = 5;

    @Option(
            names = "--profile",
            description = "Also list the costliest operator types and layers, from ONNX Runtime's profiler.")
    private boolean profile;

    @Option(names = "--json", description = "Print JSON, with medianMs and p99Ms per call, and perSecond per item.")
    private boolean json;

    @Mixin
    private TaskOptions options = new TaskOptions();

    private List<LayerTimes> profiles = List.of();
    private @Nullable CameraTiming camera;

    @Override
    public Integer call() throws IOException {
        if (chunk != null && profile) {
            throw new ParameterException(
                    requireNonNull(spec).commandLine(),
                    "--profile times a whole run; give --input in place of --chunk");
        }
        Optional<Path> video = Optional.ofNullable(input)
                .filter(file -> chunk == null && Files.isReadable(file) && InputFiles.isVideo(file));
        if (video.isPresent() && type == null) {
            type = TaskTypes.recognise(Model.read(source.location()))
                    .orElseThrow(() -> new CommandFailure(
                            "the task of " + source.location() + " is not recognised; name it with --task"));
        }
        TaskSetup setup = Job.taskOf(options.pairs(List.of(
                "task="
                        + requireNonNullElse(type, chunk != null ? AudioTaskType.INSTANCE : TensorTaskType.INSTANCE)
                                .name(),
                "model=" + source.location(),
                "engine.threads=" + threads,
                "engine.batch.size=" + batch,
                "engine.optimize=" + optimize.level().name().toLowerCase(Locale.ROOT))));
        if (video.isEmpty() && setup.settings().get(VideoKeys.SKIP_UNCHANGED)) {
            throw setup.settings().refusal(VideoKeys.SKIP_UNCHANGED, "needs a video as --input");
        }
        Timing timing;
        try {
            if (chunk != null) {
                timing = timeChunks(setup, chunk);
            } else if (video.isPresent() && setup.type() instanceof PictureTaskType<?> pictures) {
                timing = timeVideo(pictures, setup, video.get());
            } else {
                timing = setup.type() instanceof PictureTaskType<?> pictures
                        ? timeTask(pictures, setup)
                        : timeEngine(setup.model());
            }
        } catch (RecordException e) {
            throw new CommandFailure(
                    Objects.toString(input, "the generated input") + ": " + e.getMessage()
                            + (type == null && e.kind() == FailureKind.UNSUPPORTED_FORMAT
                                    ? "; for a picture, add --task"
                                    : ""),
                    e);
        }
        Terminal.result(
                json
                        ? toJson(timing)
                        : String.format(
                                Locale.ROOT,
                                "median %.2f ms, p99 %.2f ms, %.1f per second (%d calls)",
                                timing.medianMs(),
                                timing.p99Ms(),
                                timing.perSecond(),
                                timing.calls()));
        if (!json) {
            Optional.ofNullable(camera).ifPresent(found -> Terminal.result(found.summary()));
            profiles.forEach(times -> Terminal.result(times.table()));
        }
        return 0;
    }

    private String toJson(Timing timing) {
        ObjectMapper mapper = new ObjectMapper();
        ObjectNode all = mapper.valueToTree(timing);
        if (camera != null) {
            all.setAll(mapper.<ObjectNode>valueToTree(camera).<ObjectNode>without("frames"));
        }
        return (profile ? all.set("profiles", mapper.valueToTree(profiles)) : all).toString();
    }

    private <R> Timing timeTask(PictureTaskType<R> pictures, TaskSetup setup) throws IOException {
        byte[] picture = input == null
                ? Scene.draw(1).jpeg()
                : InputFiles.read(input, setup.model().limits().maxRecordBytes());
        int items = setup.model().options().batchSize();
        Task<R> task = pictures.task(setup.settings());
        if (profile) {
            profile(task, setup.model(), picture);
        }
        try (Predictor<R> predictor = setup.open(task)) {
            // This throws if the picture has no answer, so that a failure is never what is timed.
            predictor.predict(picture);
            return Timing.of(() -> predictor.predictAll(Collections.nCopies(items, picture)), items, seconds);
        }
    }

    private Timing timeVideo(PictureTaskType<?> pictures, TaskSetup setup, Path video) throws IOException {
        if (profile) {
            byte[] first = new Drawing(CameraTiming.firstFrame(setup, video).picture()).toPng();
            profile(pictures.task(setup.settings()), setup.model(), first);
        }
        camera = CameraTiming.of(pictures, setup, video, seconds);
        return camera.frames();
    }

    private void profile(Task<?> task, ModelSettings settings, byte[] picture) throws IOException {
        Model model = Model.read(settings.location(), settings.limits());
        try (RunRecorder runs = new RunRecorder(task, model, settings.options(), settings.limits())) {
            profiles = LayerTimes.of(runs.of(picture), settings.options());
        }
    }

    private Timing timeChunks(TaskSetup setup, int steps) throws IOException {
        ModelSettings settings = setup.model();
        Model model = Model.read(settings.location(), settings.limits());
        TensorRoles roles = TensorRoles.of(
                model,
                setup.settings().properties(AudioTaskType.STATE),
                setup.settings().find(AudioTaskType.SAMPLE_RATE).orElse(0));
        try (ChunkRunner chunks = new ChunkRunner(model, roles, settings.options(), settings.limits())) {
            return chunks.time(
                    input == null ? Map.of() : arrays(input, settings),
                    steps,
                    settings.options().batchSize(),
                    seconds);
        }
    }

    private static Map<String, Tensor> arrays(Path file, ModelSettings settings) throws IOException {
        return Npz.read(InputFiles.read(file, settings.limits().maxTensorBytes()), settings.limits());
    }

    private Timing timeEngine(ModelSettings settings) throws IOException {
        Model model = Model.read(settings.location(), settings.limits());
        Map<String, Tensor> inputs = input == null ? noise(model) : arrays(input, settings);
        List<Map<String, Tensor>> items = Collections.nCopies(settings.options().batchSize(), inputs);
        if (profile) {
            profiles = LayerTimes.of(List.of(new RunRecorder.Run(model, inputs)), settings.options());
        }
        try (Engine engine = model.load(settings.options())) {
            return Timing.of(() -> engine.runAll(items, settings.options().timeout()), items.size(), seconds);
        }
    }

    private static Map<String, Tensor> noise(Model model) {
        Random random = new Random(0);
        Map<String, Tensor> inputs = new HashMap<>();
        for (TensorSpec input : model.inputs()) {
            long[] shape = input.shape();
            if (shape.length > 1 && shape[0] < 0) {
                shape[0] = 1;
            }
            if (input.rank() < 0 || Arrays.stream(shape).anyMatch(length -> length < 0)) {
                throw new CommandFailure(
                        "the input " + input + " has no fixed shape; give one with --input, or add --task");
            }
            inputs.put(input.name(), Noise.of(TensorSpec.of(input.name(), input.type(), shape), random, 0, 1));
        }
        return inputs;
    }
}
