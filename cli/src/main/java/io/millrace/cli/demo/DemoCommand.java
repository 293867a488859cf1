package io.millrace.cli.demo;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.ModelArgument;
import io.millrace.cli.args.TaskNames;
import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.watch.Watch;
import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.DemoModels;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "demo",
        description =
                "Starts a broker and a MiniCluster, feeds files through the real job, shows the results, and stops.",
        customSynopsis = "millrace demo [TASK] [--model M] [--out DIR] [OPTION...] [FILE...]",
        footer = {
            "  millrace demo",
            "  millrace demo --model yolov8n.onnx photos/",
            "  millrace demo head-pose --model fsanet.onnx face.jpg",
            "  millrace demo video",
            "  millrace demo video --watch",
            "  millrace demo --model yolov8n.onnx --set 'lines.door=[[0,340],[768,340]]' door.mp4",
            "  millrace demo audio"
        })
public final class DemoCommand implements Callable<Integer> {
    private static final int SCENES = 8;
    private static final String VIDEO = "video";

    @Parameters(
            paramLabel = "[TASK] FILE",
            completionCandidates = TaskNames.class,
            description =
                    "One of ${COMPLETION-CANDIDATES} (default: detect), then pictures, videos or folders."
                            + " Without files, detect draws its own pictures, and the word video counts shapes in a drawn video.")
    private List<String> words = new ArrayList<>();

    @Option(names = "--model", paramLabel = "M", description = ModelArgument.DESCRIPTION)
    private @Nullable String model;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Where to write the results (default: ${DEFAULT-VALUE}).")
    private Path out = Path.of("millrace-demo");

    @Option(
            names = "--watch",
            description = "Play the videos in a loop as cameras, and serve the live page, until Ctrl-C.")
    private boolean watch;

    @Option(names = "--port", paramLabel = "P", description = Watch.PORT_DESCRIPTION)
    private @Nullable Integer port;

    @Mixin
    private TaskOptions options = new TaskOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (port != null && !watch) {
            throw new CommandFailure("--port is the live page's, so it needs --watch");
        } else if (words.equals(List.of(VIDEO)) || (words.isEmpty() && watch)) {
            return watch ? watchMovingShapes() : onMovingShapes();
        }
        Optional<TaskType> named = words.stream().findFirst().flatMap(TaskNames::find);
        TaskType type = named.orElse(TaskTypes.PICTURES.get(0));
        List<Path> files = InputFiles.of(type)
                .expand(words.stream()
                        .skip(named.isPresent() || words.indexOf(VIDEO) == 0 ? 1 : 0)
                        .map(Path::of)
                        .toList());
        InputFiles.requireAll(files);
        if (watch
                && !(type instanceof PictureTaskType
                        && !files.isEmpty()
                        && files.stream().allMatch(InputFiles::isVideo))) {
            throw new CommandFailure(
                    "--watch plays videos as cameras; name some, or try `millrace demo video --watch`");
        } else if (type instanceof AudioTaskType) {
            return AudioDemo.run(model, options, files, out);
        } else if (files.isEmpty()) {
            return onScenes(type);
        }
        List<String> models = new ArrayList<>(model == null ? List.of() : List.of("model=" + model));
        models.addAll(new DemoModels(options.pairs(models), Terminal::note).pairsFor(type));
        return run(type, models, files);
    }

    private int onScenes(TaskType type) throws IOException, InterruptedException {
        if (!(type instanceof PictureTaskType<?> pictures)
                || pictures.sceneModel().isEmpty()) {
            throw new CommandFailure("the " + type.name() + " demo needs files; see `millrace demo --help`");
        }
        if (model == null) {
            Terminal.note(
                    "No files were given, so the demo draws its own scenes, and uses a small detector that knows only their shapes.");
        }
        Path folder = Files.createDirectories(out.resolve("scenes"));
        List<Path> scenes = new ArrayList<>();
        for (int number = 1; number <= SCENES; number++) {
            scenes.add(Files.write(
                    folder.resolve("scene-" + number + ".jpg"),
                    Scene.draw(number).jpeg()));
        }
        int status = run(
                type,
                List.of("model=" + Objects.toString(model, pictures.sceneModel().orElseThrow())),
                scenes);
        Terminal.note("For real photographs: ./millrace demo --model yolov8n.onnx photo.jpg");
        return status;
    }

    private int onMovingShapes() throws IOException, InterruptedException {
        PictureTaskType<?> detect = TaskTypes.PICTURES.get(0);
        Terminal.note("Drawing a video of moving shapes, for a small detector that knows only those ...");
        Path video = Files.createDirectories(out.resolve("scenes")).resolve("shapes.mp4");
        MovingShapes.write(video, 0);
        VideoDemo.Output output = VideoDemo.run(detect, shapesJob(MovingShapes.PAIRS), List.of(video), out)
                .get(0);
        Terminal.result("Crossings counted: " + output.count(MovingShapes.LINE_NAME, "in") + " in, "
                + output.count(MovingShapes.LINE_NAME, "out") + " out. True: " + MovingShapes.crossingsIn() + " in, "
                + MovingShapes.crossingsOut() + " out.");
        Terminal.note("For a real video: ./millrace demo --model yolov8n.onnx --set track.enabled=true door.mp4");
        return output.results().isEmpty() ? 1 : 0;
    }

    private int watchMovingShapes() throws IOException, InterruptedException {
        Terminal.note("Drawing videos of moving shapes, for a small detector that knows only those ...");
        try (TemporaryFolder folder = new TemporaryFolder()) {
            Map<String, Path> cameras = new LinkedHashMap<>();
            for (String camera : MovingShapes.CAMERAS) {
                Path video = folder.path().resolve(camera + ".mp4");
                MovingShapes.write(video, cameras.size());
                cameras.put(camera, video);
            }
            return LiveDemo.run(shapesJob(MovingShapes.CAMERAS_PAIRS), cameras, port);
        }
    }

    private List<String> shapesJob(List<String> linesAndZones) {
        PictureTaskType<?> detect = TaskTypes.PICTURES.get(0);
        List<String> pairs = new ArrayList<>(List.of(
                "task=" + detect.name(),
                "model=" + Objects.toString(model, detect.sceneModel().orElseThrow())));
        pairs.addAll(linesAndZones);
        return options.pairs(pairs);
    }

    private int run(TaskType type, List<String> models, List<Path> files) throws IOException, InterruptedException {
        List<String> pairs = options.pairs(
                Stream.concat(Stream.of("task=" + type.name()), models.stream()).toList());
        if (type instanceof PictureTaskType<?> pictures && files.stream().anyMatch(InputFiles::isVideo)) {
            if (!files.stream().allMatch(InputFiles::isVideo)) {
                throw new CommandFailure("a job takes pictures or videos, not both; run the demo once for each");
            } else if (watch) {
                return LiveDemo.run(pairs, VideoDemo.cameras(files), port);
            }
            return VideoDemo.run(pictures, pairs, files, out).stream()
                            .allMatch(output -> output.results().isEmpty())
                    ? 1
                    : 0;
        }
        return FileDemo.run(pairs, files, out) == files.size() ? 1 : 0;
    }
}
