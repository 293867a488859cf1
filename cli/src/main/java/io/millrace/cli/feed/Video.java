package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.cli.console.CommandFailure;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A video file's frames as JPEG, at a steady rate, from {@code ffmpeg}. */
final class Video implements AutoCloseable {
    private static final Pattern NAME = Pattern.compile(
            "(?is).*\\.(mp4|m4v|mov|mkv|webm|avi|mpg|mpeg|m2ts|mts|ts|flv|wmv|ogv|3gp|mjpeg|mjpg|h264|y4m)");
    private static final Pattern PART_LENGTH = Pattern.compile("(?i)content-length: *(\\d+)");

    private final Path file;
    private final double framesPerSecond;
    private final long frameCount;
    private final Process ffmpeg;
    private final CompletableFuture<String> complaint;
    private final InputStream frames;

    /** Starts decoding, at the given rate or for null at the video's own. */
    Video(Path file, @Nullable Double rate) throws IOException {
        this.file = file;
        JsonNode facts = probe();
        String[] own = facts.at("/streams/0/avg_frame_rate").asText("0/0").split("/");
        double ownRate = Double.parseDouble(own[0]) / Double.parseDouble(own[1]);
        framesPerSecond = rate != null ? rate : ownRate > 0 && Double.isFinite(ownRate) ? ownRate : 25;
        double seconds = facts.at("/format/duration").asDouble(-1);
        frameCount = seconds < 0 ? -1 : Math.round(seconds * framesPerSecond);
        ffmpeg = start(
                "ffmpeg",
                "-nostdin",
                "-map",
                "0:v:0",
                "-vf",
                "fps=" + framesPerSecond,
                "-q:v",
                "3",
                "-f",
                "mpjpeg",
                "pipe:1");
        complaint = complaint(ffmpeg);
        frames = new BufferedInputStream(ffmpeg.getInputStream());
    }

    static boolean isVideo(Path file) {
        return NAME.matcher(file.toString()).matches();
    }

    double framesPerSecond() {
        return framesPerSecond;
    }

    /** About how many frames there are, or -1 if the file does not say. */
    long frameCount() {
        return frameCount;
    }

    /** The next frame; empty after the last. */
    Optional<byte[]> next() throws IOException {
        for (String line = line(); line != null; line = line()) {
            Matcher length = PART_LENGTH.matcher(line);
            if (length.lookingAt()) {
                line();
                return Optional.of(frames.readNBytes(Integer.parseInt(length.group(1))));
            }
        }
        requireSuccess(ffmpeg, complaint);
        return Optional.empty();
    }

    @Override
    public void close() {
        ffmpeg.destroy();
    }

    private JsonNode probe() throws IOException {
        Process ffprobe = start(
                "ffprobe",
                "-select_streams",
                "v:0",
                "-show_entries",
                "stream=avg_frame_rate:format=duration",
                "-of",
                "json");
        CompletableFuture<String> probeComplaint = complaint(ffprobe);
        byte[] json = ffprobe.getInputStream().readAllBytes();
        requireSuccess(ffprobe, probeComplaint);
        JsonNode facts = new ObjectMapper().readTree(json);
        if (facts.path("streams").isEmpty()) {
            throw new CommandFailure(file + " holds no video");
        }
        return facts;
    }

    /** The prefix and the whitelist keep a file's name, or a playlist in it, from being taken for a URL. */
    private Process start(String program, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(program, "-v", "error", "-protocol_whitelist", "file", "-i", "file:" + file));
        command.addAll(List.of(arguments));
        try {
            return new ProcessBuilder(command).start();
        } catch (IOException e) {
            throw new CommandFailure(
                    "sending a video needs " + program
                            + ", which was not found; install it, as with `apt install ffmpeg`",
                    e);
        }
    }

    private static CompletableFuture<String> complaint(Process process) {
        return CompletableFuture.supplyAsync(
                () -> process.errorReader(UTF_8).lines().reduce("", (before, last) -> last));
    }

    private void requireSuccess(Process process, CompletableFuture<String> lastComplaint) {
        if (process.onExit().join().exitValue() != 0) {
            throw new CommandFailure(file + " cannot be read as a video: " + lastComplaint.join());
        }
    }

    private @Nullable String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = frames.read(); next != '\n'; next = frames.read()) {
            if (next < 0) {
                return null;
            }
            line.write(next);
        }
        return line.toString(ISO_8859_1);
    }
}
