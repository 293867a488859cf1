package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_ID_H264;
import static org.bytedeco.ffmpeg.global.avcodec.AV_CODEC_ID_HEVC;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_alloc_context3;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_find_decoder;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_free_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_open2;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_to_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_receive_frame;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_send_packet;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EAGAIN;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EOF;
import static org.bytedeco.ffmpeg.global.avutil.AV_FRAME_DATA_DISPLAYMATRIX;
import static org.bytedeco.ffmpeg.global.avutil.AV_NOPTS_VALUE;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUV420P;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUV420P10LE;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUVJ420P;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_get_side_data;
import static org.bytedeco.ffmpeg.global.avutil.av_opt_set;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Yuv420;
import java.util.Optional;
import java.util.PriorityQueue;
import org.bytedeco.ffmpeg.avcodec.AVCodec;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.avutil.AVFrameSideData;
import org.bytedeco.javacpp.IntPointer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes packets to frames, on the caller's thread. After each {@link #send}, call {@link #advance} until it returns
 * false; the other methods describe the current frame. Only frames whose picture is asked for are copied.
 */
public final class Decoder implements AutoCloseable {
    /** FFmpeg counts the padding of rows and blocks among a frame's pixels. */
    private static final double PADDING_ALLOWANCE = 1.25;

    private static final long PADDING_PIXELS = 1 << 16;

    private final AVCodecContext context;
    private final AVPacket input = allocated(av_packet_alloc());
    private final AVFrame frame = allocated(av_frame_alloc());
    private final Converter converter = new Converter();
    private final int aspectNumerator;
    private final int aspectDenominator;
    private final long maxPixels;
    private int orientation = 1;

    /** The times of the packets whose frames have not come out, while none has had a time out of order. */
    private final PriorityQueue<Long> pendingTimesUs = new PriorityQueue<>();

    private boolean timesAreReordered;
    private long lastSentUs = Long.MIN_VALUE;
    private long timeUs;

    /**
     * Opens the codec.
     *
     * @param reorderDepth how many frames may be decoded before a frame and shown after it, if known; else 0
     */
    public Decoder(CodecParameters parameters, long maxPixels, int reorderDepth) {
        this.maxPixels = maxPixels;
        aspectNumerator = parameters.aspectNumerator;
        aspectDenominator = parameters.aspectDenominator;
        AVCodec codec = avcodec_find_decoder(parameters.raw.codec_id());
        context = allocated(avcodec_alloc_context3(codec));
        try {
            if (codec == null) {
                throw new FfmpegException("there is no decoder for the codec " + parameters.codec());
            }
            checkSize(parameters.width(), parameters.height(), maxPixels);
            check(avcodec_parameters_to_context(context, parameters.raw));
            context.thread_count(1);
            context.max_pixels((long) Math.min(maxPixels * PADDING_ALLOWANCE + PADDING_PIXELS, Integer.MAX_VALUE));
            context.pkt_timebase().num(1).den(1_000_000);
            // A stream that does not state its depth would lose a frame each time that the decoder found it deeper.
            context.has_b_frames(Math.max(context.has_b_frames(), reorderDepth));
            // H.264's decoder marks the frames that it patched up, and would stop at the flawed SEI of many cameras.
            if (codec.id() != AV_CODEC_ID_H264) {
                check(av_opt_set(context, "err_detect", "explode", 0));
            }
            check(avcodec_open2(context, codec, (AVDictionary) null));
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** Refuses a frame past the limit, as {@link FailureKind#TOO_LARGE}. */
    public static void checkSize(long width, long height, long maxPixels) {
        if ((double) width * height > maxPixels) {
            throw new RecordException(
                    FailureKind.TOO_LARGE,
                    "a frame has " + width + " x " + height + " pixels; the limit is " + maxPixels + " in all");
        }
    }

    /** Gives the decoder a packet, or null at the end, for the frames that it still holds. */
    public void send(@Nullable Packet packet) {
        if (packet != null) {
            packet.copyTo(input);
            timesAreReordered |= packet.timeUs() < lastSentUs;
            lastSentUs = packet.timeUs();
            if (!timesAreReordered && packet.isShown()) {
                pendingTimesUs.add(packet.timeUs());
            }
        }
        checkDecoding(avcodec_send_packet(context, packet == null ? null : input));
    }

    /** Moves to the next frame in the order of showing. False if it needs another packet, or there is none. */
    public boolean advance() {
        int result = avcodec_receive_frame(context, frame);
        if (result == AVERROR_EAGAIN() || result == AVERROR_EOF) {
            return false;
        }
        checkDecoding(result);
        checkSize(frame.width(), frame.height(), maxPixels);
        timeUs = nextTimeUs();
        AVFrameSideData matrix = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
        if (matrix != null) {
            orientation = orientation(new IntPointer(matrix.data()));
        }
        return true;
    }

    public long timeUs() {
        return timeUs;
    }

    public boolean isKey() {
        return (frame.flags() & AVFrame.AV_FRAME_FLAG_KEY) != 0;
    }

    /** Whether the decoder had to make up some of the frame. */
    public boolean isDamaged() {
        return frame.decode_error_flags() != 0
                || (frame.flags() & AVFrame.AV_FRAME_FLAG_CORRUPT) != 0
                || endsUnwritten();
    }

    /** The frame as a player shows it: stretched or squeezed in width until its pixels are square, and then turned. */
    public Picture picture() {
        double aspect = aspectNumerator > 0 && aspectDenominator > 0
                ? (double) aspectNumerator / aspectDenominator
                : (double) frame.sample_aspect_ratio().num()
                        / frame.sample_aspect_ratio().den();
        long width =
                aspect > 0 && Double.isFinite(aspect) ? Math.max(1, Math.round(frame.width() * aspect)) : frame.width();
        checkSize(width, frame.height(), Math.min(maxPixels, Integer.MAX_VALUE / 4));
        Optional<Yuv420> planes = width == frame.width() ? Converter.planes(frame) : Optional.empty();
        return planes.map(yuv -> yuv.picture(orientation))
                .orElseGet(() ->
                        Picture.ofBgr(converter.toBgr(frame, (int) width), (int) width, frame.height(), orientation));
    }

    @Override
    public void close() {
        converter.close();
        av_frame_free(frame);
        av_packet_free(input);
        avcodec_free_context(context);
    }

    /**
     * Raw H.264 and AVI have no times of showing, and nor have the clips that were copied from them: their times rise
     * in decoding order even where there are B-frames. The frames then get those same times in the order of showing.
     */
    private long nextTimeUs() {
        int heldFrames = context.has_b_frames();
        // A packet may give no frame, and its time must not hold back all later ones.
        while (pendingTimesUs.size() > heldFrames + (heldFrames == 0 ? 1 : 2)) {
            pendingTimesUs.remove();
        }
        Long earliestUs = pendingTimesUs.poll();
        if (earliestUs != null && ((heldFrames > 0 && !timesAreReordered) || frame.pts() == AV_NOPTS_VALUE)) {
            return earliestUs;
        }
        return frame.pts() == AV_NOPTS_VALUE ? lastSentUs : frame.pts();
    }

    /**
     * H.265's decoder says nothing when a frame's data ends early. A new buffer is all zeros, which as YUV is a green that
     * no camera gives.
     */
    private boolean endsUnwritten() {
        int sampleBytes = frame.format() == AV_PIX_FMT_YUV420P10LE ? 2 : 1;
        boolean unwritten = context.codec_id() == AV_CODEC_ID_HEVC
                && (sampleBytes == 2 || frame.format() == AV_PIX_FMT_YUV420P || frame.format() == AV_PIX_FMT_YUVJ420P);
        for (int plane = 0; plane < 3 && unwritten; plane++) {
            int shift = plane == 0 ? 0 : 1;
            long last = (long) ((frame.height() - 1) >> shift) * frame.linesize(plane)
                    + (long) ((frame.width() - 1) >> shift) * sampleBytes;
            unwritten = frame.data(plane).get(last) == 0 && frame.data(plane).get(last + sampleBytes - 1) == 0;
        }
        return unwritten;
    }

    /** FFmpeg's error for too many pixels is the one that it has for much else, but the size may be left to see. */
    private void checkDecoding(int result) {
        if (result < 0) {
            checkSize(context.width(), context.height(), maxPixels);
        }
        check(result);
    }

    /** The EXIF orientation nearest to a display matrix, which takes (x, y) to (ax + cy, bx + dy). */
    private static int orientation(IntPointer matrix) {
        long a = matrix.get(0);
        long b = matrix.get(1);
        long c = matrix.get(3);
        long d = matrix.get(4);
        if (Math.abs(a) >= Math.abs(b)) {
            return a >= 0 ? (d >= 0 ? 1 : 4) : (d >= 0 ? 2 : 3);
        }
        return b > 0 ? (c > 0 ? 5 : 6) : (c > 0 ? 8 : 7);
    }
}
