package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.video.internal.clip.Container;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Deadline;
import io.millrace.video.internal.ffmpeg.Demuxer;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import io.millrace.video.internal.ffmpeg.Packet;
import io.millrace.video.internal.source.VideoLocation.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An open file, pipe or connection. Its packets start at the first key frame, and their times are positions from it.
 * Trouble is a {@link RecordException}, whose one line has neither the video's name nor a secret.
 */
public final class VideoSource implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final long MAX_LIVE_GAP_US = 2 * PATIENCE.toMillis() * 1000;
    private static final long MAX_RECORDED_GAP_US = Duration.ofHours(1).toMillis() * 1000;

    /** Formats whose URL gives only a description or a playlist, so that its size says nothing. */
    private static final Set<String> INDIRECT = Set.of("rtsp", "hls", "dash");

    /** What FFmpeg reads as video, but a user would call a picture or a text. */
    private static final String STILL_FORMATS = "image2|\\w+_pipe|gif|apng|ico|tty|bin|xbin|adf|idf";

    private final VideoLocation location;
    private final Demuxer demuxer;
    private final boolean live;
    private @Nullable SourceTimeline timeline;
    private long arrivalUs = Long.MIN_VALUE;
    private long readNanos = System.nanoTime();

    private VideoSource(VideoLocation location, Demuxer demuxer) {
        this.location = location;
        this.demuxer = demuxer;
        boolean ends = INDIRECT.contains(demuxer.format())
                ? demuxer.durationUs().isPresent()
                : demuxer.isFinished()
                        || (demuxer.hasSize() && !demuxer.format().equals("mpjpeg"));
        live = location.kind() == Kind.NETWORK && !ends;
    }

    public static VideoSource open(Path file) {
        return open(VideoLocation.of(file), true, () -> false);
    }

    /**
     * Opens a video.
     *
     * @param verifyTls whether a server's certificate must be one that Java trusts
     * @param cancelled ends a wait for the network
     */
    public static VideoSource open(VideoLocation location, boolean verifyTls, BooleanSupplier cancelled) {
        Demuxer demuxer;
        try {
            demuxer = Demuxer.open(
                    location.url(),
                    options(location, verifyTls),
                    location.kind() == Kind.NETWORK ? new Deadline(PATIENCE, cancelled) : null);
        } catch (FfmpegException e) {
            throw new RecordException(FailureKind.CORRUPT, whyNotOpened(e, location, verifyTls), e);
        }
        if (!demuxer.hasVideo()) {
            demuxer.close();
            throw new RecordException(FailureKind.UNSUPPORTED_FORMAT, "it holds no video");
        }
        return new VideoSource(location, demuxer);
    }

    /** Whether FFmpeg finds a video in a file, and not just a picture. */
    public static boolean isVideo(Path file) {
        if (!Files.isRegularFile(file)) {
            return false;
        }
        try (VideoSource source = open(file)) {
            return !source.demuxer.format().matches(STILL_FORMATS);
        } catch (RecordException notVideo) {
            return false;
        }
    }

    /** Whether an error was a server's refusal of the password. Trying again may make a camera lock the account. */
    public static boolean isDenied(RecordException error) {
        return error.getCause() instanceof FfmpegException cause && cause.isDenied();
    }

    /** Whether it is a camera: on the network, and without an end. */
    public boolean isLive() {
        return live;
    }

    /** The length of a recording. A file whose container may not know it is read once more to find out. */
    public OptionalLong durationMs() {
        if (location.kind() == Kind.FILE
                && (demuxer.mayJump()
                        || !demuxer.hasTimes()
                        // A segment of Matroska may state where it ends in the whole recording.
                        || demuxer.startUs() != 0
                        || demuxer.durationUs().isEmpty())) {
            return OptionalLong.of(measuredUs() / 1000);
        }
        return live || location.kind() == Kind.PIPE
                ? OptionalLong.empty()
                : demuxer.durationUs().stream().map(us -> us / 1000).findAny();
    }

    @Override
    public void close() {
        demuxer.close();
    }

    CodecParameters parameters() {
        return demuxer.parameters();
    }

    /** The next packet; null after the last. */
    @Nullable
    Packet next() {
        Packet packet = read();
        if (timeline == null) {
            while (packet != null && !packet.isKey()) {
                packet = read();
            }
            if (packet == null) {
                throw new RecordException(FailureKind.CORRUPT, "it has no key frame to start from");
            }
            timeline = new SourceTimeline(
                    packet.isShown() ? packet.timeUs() : demuxer.startUs(),
                    live ? MAX_LIVE_GAP_US : demuxer.mayJump() ? MAX_RECORDED_GAP_US : Long.MAX_VALUE);
        }
        if (packet == null && isCutOff()) {
            throw new RecordException(FailureKind.CORRUPT, "it is cut off");
        }
        if (live) {
            long beforeNanos = readNanos;
            readNanos = System.nanoTime();
            timeline.elapse((readNanos - beforeNanos) / 1000);
        }
        return packet == null ? null : timeline.place(packet);
    }

    /** Whether the last packet may be only part of a frame, and not be marked so. */
    boolean mayEndInsideAFrame() {
        return live || (demuxer.format().equals("mpegts") && isCutOff());
    }

    private boolean isCutOff() {
        try {
            return location.kind() == Kind.FILE && Container.isCutOff(Path.of(location.toString()), demuxer.format());
        } catch (IOException e) {
            // It was deleted while FFmpeg had it open, as a recorder does with its oldest files.
            return false;
        }
    }

    /** A camera that sends no times, as MJPEG over HTTP does not, is timed by when its frames arrive. */
    private @Nullable Packet read() {
        try {
            Packet packet = demuxer.next();
            if (packet == null || !live || demuxer.hasTimes()) {
                return packet;
            }
            arrivalUs = Math.max(arrivalUs + 1000, System.nanoTime() / 1000);
            return packet.at(arrivalUs).lasting(0);
        } catch (FfmpegException e) {
            throw new RecordException(
                    FailureKind.CORRUPT,
                    e.isTimeout()
                            ? "no video came for " + PATIENCE.toSeconds() + " s"
                            : e.isInvalidData() ? "it is cut off or damaged" : String.valueOf(e.getMessage()),
                    e);
        }
    }

    private long measuredUs() {
        long endUs = 0;
        try (VideoSource again = open(location, true, () -> false)) {
            for (Packet packet = again.next(); packet != null; packet = again.next()) {
                endUs = Math.max(endUs, packet.timeUs() + packet.durationUs());
            }
        } catch (RecordException damaged) {
            // It ends here, and reading it in earnest will say why.
        }
        return endUs;
    }

    /** A playlist on a disk may name only files, and one on a server only other URLs. */
    private static Map<String, String> options(VideoLocation location, boolean verifyTls) {
        Map<String, String> options = new HashMap<>(Map.of("fflags", "+genpts"));
        if (location.kind() != Kind.NETWORK) {
            options.put("protocol_whitelist", "file,pipe");
            return options;
        }
        options.put("protocol_whitelist", "http,https,httpproxy,tcp,tls,rtp,crypto");
        options.put("fpsprobesize", "0");
        if (location.isRtsp()) {
            // UDP loses packets, and each loss would cost a clip.
            options.put("rtsp_transport", "tcp");
            options.put("allowed_media_types", "video");
        }
        // An http:// address may redirect to an encrypted one.
        if (verifyTls && (location.isEncrypted() || !location.isRtsp())) {
            options.put("tls_verify", "1");
            options.put("ca_file", TrustedCertificates.file().toString());
        }
        return options;
    }

    private static String whyNotOpened(FfmpegException error, VideoLocation location, boolean verifyTls) {
        if (error.isDenied()) {
            return "the server refused the user name or password";
        } else if (error.isTimeout()) {
            return "there was no answer within " + PATIENCE.toSeconds() + " s";
        } else if (error.isInvalidData()) {
            return location.kind() == Kind.NETWORK
                    ? "the server's answer is not a video"
                    : "it is not a video, or is cut off or damaged";
        } else if (error.isInputOutput() && location.kind() == Kind.NETWORK) {
            return "the host is unknown or hung up"
                    + (location.isEncrypted() && verifyTls ? ", or its certificate is not trusted" : "");
        }
        return String.valueOf(error.getMessage());
    }
}
