package io.millrace.cli.predict;

import static java.util.Objects.requireNonNull;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.ModelArgument;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.args.TaskNames;
import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.draw.DrawingFolder;
import io.millrace.cli.track.EventsOption;
import io.millrace.cli.track.TrackRun;
import io.millrace.engine.internal.support.Progress;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.video.FramePredictor;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.track.JsonAnswer;
import io.millrace.tasks.internal.track.JsonTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "predict",
        description =
                "Runs a picture task without Kafka or Flink, and prints one line of JSON for each picture or frame.",
        footer = {
            "  millrace predict detect --model yolov8n.onnx --draw out/ photos/",
            "  millrace predict detect --model yolov8n.onnx --set video.fps=2 --draw out/ door.mp4",
            "  millrace predict head-pose --model fsanet.onnx --detector ultraface.onnx face.jpg"
        })
public final class PredictCommand implements Callable<Integer> {
    @Spec
    private @Nullable CommandSpec spec;

    @Parameters(
            index = "0",
            paramLabel = "TASK",
            converter = TaskNames.class,
            completionCandidates = TaskNames.OfPictures.class,
            description = "One of ${COMPLETION-CANDIDATES}.")
    private @Nullable TaskType type;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "FILE",
            description = "Pictures, videos, or folders of them.")
    private List<Path> named = new ArrayList<>();

    @Option(names = "--model", required = true, paramLabel = "M", description = ModelArgument.DESCRIPTION)
    private String model = "";

    @Option(
            names = "--draw",
            paramLabel = "DIR",
            description = "Also draw the results, as JPEG or MP4 files in this folder.")
    private @Nullable Path drawFolder;

    @Mixin
    private EventsOption events = new EventsOption();

    @Mixin
    private TaskOptions options = new TaskOptions();

    @Override
    public Integer call() throws IOException {
        if (!(type instanceof PictureTaskType<?> pictures)) {
            throw new ParameterException(
                    requireNonNull(spec).commandLine(),
                    "predict takes a picture task; for tensors and audio, use infer");
        }
        List<String> pairs = new ArrayList<>(List.of("task=" + pictures.name(), "model=" + model));
        pairs.addAll(events.pairs());
        TaskSetup setup = Job.taskOf(options.pairs(pairs));
        return predict((PictureTaskType<?>) setup.type(), setup);
    }

    private int predict(PictureTaskType<?> pictures, TaskSetup setup) throws IOException {
        List<Path> files = InputFiles.PICTURES.expand(named);
        if (setup.settings().get(VideoKeys.SKIP_UNCHANGED)) {
            for (Path file : files) {
                if (Files.isReadable(file) && !InputFiles.isVideo(file)) {
                    throw setup.settings().refusal(VideoKeys.SKIP_UNCHANGED, "needs video, and " + file + " is none");
                }
            }
        }
        PictureTask<JsonAnswer> task = JsonTask.of(pictures, setup.settings());
        int failed = 0;
        // Where the lines come to the terminal too, they are the progress.
        try (FramePredictor<JsonAnswer> predictor = setup.openForVideo(task);
                TrackRun tracks = events.open(setup.settings(), files);
                DrawingFolder drawings = drawFolder == null
                        ? null
                        : new DrawingFolder(pictures, setup, new OutputNames(drawFolder, files));
                Progress progress = Terminal.SHOWS_RESULTS || files.size() == 1
                        ? done -> {}
                        : Terminal.progress("Files", files.size())) {
            FilePredictor each = new FilePredictor(predictor, setup, tracks, drawings);
            for (int i = 0; i < files.size(); i++) {
                failed += each.predict(files.get(i), !Terminal.SHOWS_RESULTS && files.size() == 1) ? 0 : 1;
                progress.update(i + 1L);
            }
        }
        if (failed > 0) {
            throw new CommandFailure(failed + " of " + files.size() + " files could not be used; their lines say why");
        }
        return 0;
    }
}
