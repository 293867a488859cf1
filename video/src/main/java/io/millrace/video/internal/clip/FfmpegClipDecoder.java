package io.millrace.video.internal.clip;

import io.millrace.engine.FailureKind;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.video.ClipDecoder;
import io.millrace.engine.video.Frames;
import io.millrace.engine.video.VideoOptions;
import io.millrace.video.internal.ffmpeg.CodecParameters;
import io.millrace.video.internal.ffmpeg.Decoder;
import io.millrace.video.internal.ffmpeg.Demuxer;
import io.millrace.video.internal.ffmpeg.FfmpegException;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Gives each clip a decoder of its own, so that no clip's frames depend on another's, and no memory outlives it. */
public final class FfmpegClipDecoder implements ClipDecoder {
    @Override
    public Frames open(byte[] bytes, long startMs, VideoOptions options, Limits limits, Duration timeout) {
        TimeLimit timeLimit = new TimeLimit(timeout);
        long maxPixels = Math.min(options.maxPixels(), limits.maxPixels());
        Container container = Container.of(limits.check(bytes));
        try (Demuxer demuxer = Demuxer.of(bytes, container.demuxer())) {
            if (!demuxer.hasVideo()) {
                throw new RecordException(FailureKind.UNSUPPORTED_FORMAT, "the clip holds no video");
            }
            try (CodecParameters parameters = demuxer.parameters()) {
                Clip clip = Clip.read(demuxer, parameters, options, limits.maxRecordBytes(), maxPixels);
                if (parameters.codec().equals("hevc") && container.mayBeCutOff(ByteBuffer.wrap(bytes))) {
                    container.require(!LastFrame.isCutOff(clip, parameters, maxPixels, timeLimit), "is cut off");
                }
                return new ClipFrames(
                        clip,
                        new Decoder(parameters, maxPixels, clip.reorderDepth()),
                        new FrameGrid(options.fps(), startMs),
                        timeLimit);
            }
        } catch (FfmpegException e) {
            throw new RecordException(FailureKind.CORRUPT, "the clip is cut off or damaged: " + e.getMessage(), e);
        }
    }
}
