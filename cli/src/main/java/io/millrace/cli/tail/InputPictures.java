package io.millrace.cli.tail;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Picture;
import io.millrace.engine.video.ClipDecoder;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.engine.video.VideoOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.format.PictureReader;
import io.millrace.jobs.internal.format.RecordFormats;
import io.millrace.tasks.internal.VideoKeys;
import io.millrace.tasks.internal.settings.Settings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads a job's inputs again, to find the very picture that a result belongs to. It serves one thread. */
public final class InputPictures implements AutoCloseable {
    /** A clip stays open while its results come, and they may come slowly. */
    private static final Duration CLIP_TIME = Duration.ofDays(1);

    private final PictureReader reader;
    private final Limits limits;
    private final InputRecords records;
    private final @Nullable VideoOptions video;

    /** @param patience how long the broker may take to give a record */
    public InputPictures(Job job, Duration patience) {
        Settings settings = job.task().settings();
        reader = RecordFormats.pictureReader(settings);
        limits = job.task().model().limits();
        video = RecordFormats.isVideo(settings) ? VideoKeys.options(settings) : null;
        records = new InputRecords(job.kafka().clients(), patience);
    }

    /** The time of a result's frame, or of its single picture. */
    public static long timeOf(JsonNode result) {
        return result.at("/frame/timestamp")
                .asLong(result.at("/source/timestamp").asLong());
    }

    /**
     * Starts to decode a record.
     *
     * @throws RecordException if it has been deleted, or holds no picture
     */
    public Input open(InputAddress address) throws InterruptedException {
        byte[] bytes = reader.encoded(records.at(address)
                .orElseThrow(() -> new RecordException(FailureKind.EMPTY, "its input is no longer in Kafka")));
        return new Input(address, limits.check(bytes));
    }

    @Override
    public void close() {
        records.close();
    }

    /** One record's pictures. Asking for them in order decodes the record once. */
    public final class Input implements AutoCloseable {
        private final InputAddress address;
        private final byte[] bytes;
        private @Nullable Frames frames;
        private @Nullable Frame current;

        private Input(InputAddress address, byte[] bytes) {
            this.address = address;
            this.bytes = bytes;
        }

        public InputAddress address() {
            return address;
        }

        /** The next of the frames that the job would take; null after the last. */
        public @Nullable Frame next() {
            if (video == null) {
                current = current == null ? new Frame(address.timestampMs(), Picture.decode(bytes, limits)) : null;
            } else {
                current = (frames == null ? restart(video) : frames).next();
            }
            return current;
        }

        /** The frame of exactly this time, or a {@link RecordException}. */
        public Frame at(long timestampMs) {
            Frame found = seek(timestampMs);
            if (found == null && video != null) {
                // The job may run with another video.fps than the file that we were given.
                restart(video.withFps(VideoOptions.MAX_FPS));
                found = seek(timestampMs);
            }
            if (found == null) {
                throw new RecordException(FailureKind.CORRUPT, "its input has no frame at " + timestampMs);
            }
            return found;
        }

        @Override
        public void close() {
            if (frames != null) {
                frames.close();
                frames = null;
            }
        }

        private @Nullable Frame seek(long timestampMs) {
            Frame frame = current == null ? next() : current;
            while (frame != null && frame.timestampMs() < timestampMs) {
                frame = next();
            }
            return frame != null && frame.timestampMs() == timestampMs ? frame : null;
        }

        private Frames restart(VideoOptions options) {
            close();
            current = null;
            frames = ClipDecoder.load().open(bytes, address.timestampMs(), options, limits, CLIP_TIME);
            return frames;
        }
    }
}
