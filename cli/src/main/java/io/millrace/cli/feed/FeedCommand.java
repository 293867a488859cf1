package io.millrace.cli.feed;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.JobArgument;
import io.millrace.cli.args.Positive;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.format.ImageField;
import io.millrace.tasks.internal.AudioTaskType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "feed",
        description = "Sends files, folders or a video's frames to a job's input, keyed by the file's name.",
        footer = {
            "  millrace feed config/detect.yaml photos/",
            "  millrace feed config/detect.yaml --fps 5 --realtime door.mp4"
        })
public final class FeedCommand implements Callable<Integer> {
    @Mixin
    private JobArgument jobFile = new JobArgument();

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "SOURCE",
            description = "Files, folders, or videos, which need ffmpeg.")
    private List<Path> sources = new ArrayList<>();

    @Option(
            names = "--fps",
            paramLabel = "N",
            converter = Positive.Real.class,
            description =
                    "Frames to take from each second of a video (default: all). Other files are sent at this rate.")
    private @Nullable Double fps;

    @Option(
            names = "--realtime",
            description = "Send a video's frames, or audio's chunks, at their own pace, as a live source would.")
    private boolean realtime;

    @Option(
            names = "--chunk",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "For an audio job, the time steps in each record (default: about 100 ms of sound).")
    private @Nullable Integer chunk;

    @Override
    public Integer call() throws IOException {
        Job job = jobFile.read();
        List<Path> files = InputFiles.of(job.task().type()).expand(sources);
        InputFiles.requireAll(files);
        UnaryOperator<byte[]> wrap = ImageField.wrapper(job.task().settings());
        Utterances utterances = job.task().type() instanceof AudioTaskType ? new Utterances(job.task(), chunk) : null;
        if (utterances == null && chunk != null) {
            throw new CommandFailure("--chunk is for audio jobs, and this one's task is "
                    + job.task().type().name());
        }
        int refused = 0;
        Pace pace = new Pace();
        try (Feeder feeder = new Feeder(job.kafka())) {
            try (Progress progress =
                    files.stream().anyMatch(Video::isVideo) ? done -> {} : Terminal.progress("Files", files.size())) {
                for (int i = 0; i < files.size(); i++) {
                    Path file = files.get(i);
                    try {
                        if (utterances != null) {
                            utterances.send(feeder, file.getFileName().toString(), utterances.read(file), realtime);
                        } else if (Video.isVideo(file)) {
                            sendVideo(file, feeder, wrap);
                        } else {
                            pace.awaitSecond(fps == null ? 0 : i / fps);
                            byte[] value = InputFiles.read(
                                    file, 2 * job.task().model().limits().maxRecordBytes());
                            feeder.send(file.getFileName().toString(), wrap.apply(value), Map.of());
                        }
                    } catch (RecordException e) {
                        refused++;
                        Terminal.note("millrace: " + file + " was not sent: " + e.getMessage());
                    }
                    progress.update(i + 1L);
                }
            }
            Terminal.note("Sent " + feeder.summary() + ".");
        }
        return refused == 0 ? 0 : 1;
    }

    /** The headers are not under {@code millrace.}, so that results keep them. */
    private void sendVideo(Path file, Feeder feeder, UnaryOperator<byte[]> wrap) throws IOException {
        String name = file.getFileName().toString();
        Pace pace = new Pace();
        try (Video video = new Video(file, fps);
                Progress progress = Terminal.progress(name, video.frameCount())) {
            long number = 0;
            for (Optional<byte[]> frame = video.next(); frame.isPresent(); frame = video.next()) {
                double seconds = number / video.framesPerSecond();
                pace.awaitSecond(realtime ? seconds : 0);
                feeder.send(
                        name,
                        wrap.apply(frame.get()),
                        Map.of(
                                "video.frame",
                                Long.toString(number),
                                "video.position-ms",
                                Long.toString(Math.round(seconds * 1000))));
                progress.update(++number);
            }
        }
    }
}
