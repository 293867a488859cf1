package io.millrace.cli.feed;

import static java.util.Objects.requireNonNull;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.JobArgument;
import io.millrace.cli.args.Positive;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.Progress;
import io.millrace.engine.video.VideoOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.format.ImageField;
import io.millrace.jobs.internal.format.RecordFormats;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.TensorTaskType;
import io.millrace.video.internal.source.VideoLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "feed",
        description = {
            "Sends files, folders, cameras and pipes to a job's input, all at once and each under its own key.",
            "Video goes as clips if the job's kafka.format is video, and otherwise as single frames."
        },
        footer = {
            "  millrace feed config/detect.yaml photos/",
            "  millrace feed config/fraud.yaml config/fraud/payments.jsonl",
            "  millrace feed config/cameras.yaml door=rtsp://user:password@camera/stream",
            "  millrace feed config/cameras.yaml --start 2026-12-24T18:00:00Z door=recording.mp4",
            "  millrace feed config/detect.yaml --fps 5 --realtime door.mp4"
        })
public final class FeedCommand implements Callable<Integer> {
    @Mixin
    private JobArgument jobFile = new JobArgument();

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "[KEY=]SOURCE",
            description = "Files, folders, rtsp:// or http(s):// URLs, pipes, or - for standard input."
                    + " The key is by default the file's name, or the URL without its secrets.")
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = "--fps",
            paramLabel = "N",
            converter = Positive.Real.class,
            description = "Single frames to take from each second of a video (default: all)."
                    + " Other files are sent at this rate.")
    private @Nullable Double fps;

    @Option(
            names = "--realtime",
            description = "Send a recording, or audio's chunks, at their own pace, as a live source would.")
    private boolean realtime;

    @Option(
            names = "--start",
            paramLabel = "TIME",
            converter = StartTime.class,
            description = "When a recording began, in ISO 8601 or milliseconds since 1970"
                    + " (default: it ends now, or with --realtime begins now).")
    private @Nullable Instant start;

    @Option(
            names = "--clip",
            paramLabel = "SECONDS",
            converter = Positive.Real.class,
            description = "The length of clips (default: 2). Video whose key frames are over three times as far apart"
                    + " is re-encoded.")
    private @Nullable Double clipSeconds;

    @Option(names = "--insecure", description = "Accept any certificate from an https:// or rtsps:// source.")
    private boolean insecure;

    @Option(
            names = "--chunk",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "For an audio job, the time steps in each record (default: about 100 ms of sound).")
    private @Nullable Integer chunk;

    @Option(
            names = "--overlap",
            paramLabel = "N",
            description =
                    "For an audio job whose model carries its own state, the steps before each chunk that its record"
                            + " repeats (default: Silero VAD's for that model, and otherwise 0).")
    private @Nullable Integer overlap;

    @Override
    public Integer call() throws IOException {
        Job job = jobFile.read();
        boolean clips = RecordFormats.isVideo(job.task().settings());
        List<Source> videos = new ArrayList<>();
        List<Source> files = new ArrayList<>();
        for (String argument : arguments) {
            for (Source source : Source.parse(
                    argument,
                    clips
                            ? InputFiles.VIDEOS
                            : takesJsonFields(job)
                                    ? InputFiles.RECORDS
                                    : InputFiles.of(job.task().type()))) {
                (clips || isVideo(source, job) ? videos : files).add(source);
            }
        }
        if (RecordFormats.isAvro(job.task().settings())
                && files.stream().anyMatch(source -> InputFiles.RECORDS.matches(requireNonNull(source.file())))) {
            throw new CommandFailure("feed does not turn JSON into Avro; send the records with an Avro serializer");
        }
        checkOptions(job, clips, !videos.isEmpty());
        Collection<List<Source>> byKey = VideoFeed.byKey(videos);
        try (Feeder feeder = new Feeder(job.kafka())) {
            boolean allSent = videos.isEmpty()
                    ? sendFiles(files, job, feeder, () -> false, true)
                    : sendAll(byKey, files, job, feeder);
            if (feeder.sent() > 0 || videos.isEmpty() || allSent) {
                Terminal.note("Sent " + feeder.summary() + ".");
            }
            return allSent ? 0 : 1;
        }
    }

    private static boolean takesJsonFields(Job job) {
        return job.task().type() instanceof TensorTaskType
                && RecordFormats.isJson(job.task().settings());
    }

    private static boolean isVideo(Source source, Job job) {
        Path file = source.file();
        if (takesJsonFields(job) && source.location().equals(VideoLocation.STANDARD_INPUT)) {
            return false;
        }
        return file == null
                || (job.task().type() instanceof PictureTaskType
                        ? !source.isFile() || InputFiles.isVideo(file)
                        : InputFiles.VIDEOS.matches(file));
    }

    private void checkOptions(Job job, boolean clips, boolean hasVideos) {
        boolean audio = job.task().type() instanceof AudioTaskType;
        if ((chunk != null || overlap != null) && !audio) {
            throw new CommandFailure(
                    (chunk != null ? "--chunk" : "--overlap") + " is for audio jobs, and this one's task is "
                            + job.task().type().name());
        } else if (audio && hasVideos) {
            throw new CommandFailure("an audio job takes .npy and .npz files, not video");
        } else if (clips && fps != null) {
            throw new CommandFailure(
                    "--fps is for single frames; a clip keeps all, and the job's video.fps takes some");
        } else if (!clips && clipSeconds != null) {
            throw new CommandFailure("--clip is for a job whose kafka.format is video");
        } else if (start != null && !hasVideos) {
            throw new CommandFailure("--start is for recorded videos, and none was given");
        }
    }

    private boolean sendAll(Collection<List<Source>> videos, List<Source> files, Job job, Feeder feeder)
            throws IOException {
        VideoSettings settings = new VideoSettings(
                Math.min(Objects.requireNonNullElse(fps, VideoOptions.MAX_FPS), VideoOptions.MAX_FPS),
                clipSeconds == null
                        ? VideoSettings.USUAL_CLIP
                        : Duration.ofMillis((long) Math.ceil(clipSeconds * 1000)),
                start,
                realtime,
                !insecure);
        try (Interruption interruption = new Interruption();
                VideoFeed feed = new VideoFeed(feeder, job.task(), settings)) {
            feed.start(videos);
            boolean filesSent = sendFiles(files, job, feeder, interruption.requested()::isDone, false);
            return feed.await(interruption.requested()) && filesSent;
        }
    }

    /** Returns whether none was refused. */
    private boolean sendFiles(List<Source> files, Job job, Feeder feeder, BooleanSupplier stopped, boolean showProgress)
            throws IOException {
        UnaryOperator<byte[]> wrap = ImageField.wrapper(job.task().settings());
        Utterances utterances =
                job.task().type() instanceof AudioTaskType ? new Utterances(job.task(), chunk, overlap) : null;
        boolean allSent = true;
        Pace pace = new Pace();
        try (Progress progress = showProgress ? Terminal.progress("Files", files.size()) : done -> {}) {
            for (int i = 0; i < files.size() && !stopped.getAsBoolean(); i++) {
                Source source = files.get(i);
                try {
                    if (utterances != null) {
                        utterances.send(feeder, source.key(), utterances.read(requireNonNull(source.file())), realtime);
                    } else if (takesJsonFields(job)) {
                        allSent &= JsonRecords.send(source, record -> {
                            pace.awaitSecond(fps == null ? 0 : (double) feeder.sent() / fps);
                            feeder.send(source.key(), record, Map.of());
                        });
                    } else {
                        pace.awaitSecond(fps == null ? 0 : i / fps);
                        byte[] value = InputFiles.read(
                                requireNonNull(source.file()),
                                2 * job.task().model().limits().maxRecordBytes());
                        feeder.send(source.key(), wrap.apply(value), Map.of());
                    }
                } catch (RecordException e) {
                    allSent = false;
                    Terminal.note("millrace: " + source.file() + " was not sent: " + e.getMessage());
                }
                progress.update(i + 1L);
            }
        }
        return allSent;
    }
}
