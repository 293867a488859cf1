package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static java.util.Objects.requireNonNull;
import static org.bytedeco.ffmpeg.global.avcodec.AVDISCARD_ALL;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_unref;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_copy;
import static org.bytedeco.ffmpeg.global.avformat.AVFMT_DURATION_FROM_BITRATE;
import static org.bytedeco.ffmpeg.global.avformat.AVFMT_NOTIMESTAMPS;
import static org.bytedeco.ffmpeg.global.avformat.AVFMT_TS_DISCONT;
import static org.bytedeco.ffmpeg.global.avformat.AVIO_SEEKABLE_NORMAL;
import static org.bytedeco.ffmpeg.global.avformat.AVPROBE_PADDING_SIZE;
import static org.bytedeco.ffmpeg.global.avformat.AV_DISPOSITION_ATTACHED_PIC;
import static org.bytedeco.ffmpeg.global.avformat.av_find_input_format;
import static org.bytedeco.ffmpeg.global.avformat.av_read_frame;
import static org.bytedeco.ffmpeg.global.avformat.avformat_alloc_context;
import static org.bytedeco.ffmpeg.global.avformat.avformat_close_input;
import static org.bytedeco.ffmpeg.global.avformat.avformat_find_stream_info;
import static org.bytedeco.ffmpeg.global.avformat.avformat_open_input;
import static org.bytedeco.ffmpeg.global.avformat.avio_alloc_context;
import static org.bytedeco.ffmpeg.global.avformat.avio_context_free;
import static org.bytedeco.ffmpeg.global.avformat.avio_size;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EOF;
import static org.bytedeco.ffmpeg.global.avutil.AVERROR_EXIT;
import static org.bytedeco.ffmpeg.global.avutil.AVMEDIA_TYPE_VIDEO;
import static org.bytedeco.ffmpeg.global.avutil.AV_NOPTS_VALUE;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_free;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_get;
import static org.bytedeco.ffmpeg.global.avutil.av_free;
import static org.bytedeco.ffmpeg.global.avutil.av_mallocz;
import static org.bytedeco.ffmpeg.global.avutil.av_rescale;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOContext;
import org.bytedeco.ffmpeg.avformat.AVInputFormat;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.javacpp.BytePointer;
import org.jspecify.annotations.Nullable;

/** Reads the packets of a container's first video stream, in decoding order. */
public final class Demuxer implements AutoCloseable {
    /** FFmpeg's own guess for a stream that states no rate. */
    private static final long USUAL_DURATION_US = 40_000;

    /** Over 30,000 years, so that sums and differences of times cannot overflow. */
    private static final long MAX_TIME_US = 1L << 60;

    static {
        Ffmpeg.setUp();
    }

    private final AVFormatContext context = allocated(avformat_alloc_context());
    private final AVPacket packet = allocated(av_packet_alloc());
    private @Nullable AVIOContext memory;
    private @Nullable Deadline deadline;
    private @Nullable AVStream stream;
    private long nextTimeUs;

    private Demuxer() {}

    /**
     * Reads bytes in memory. No protocol is allowed, so nothing in them can open a file or a URL, and no decoder is run.
     *
     * @param format FFmpeg's name for the container
     */
    public static Demuxer of(byte[] bytes, String format) {
        return create(demuxer -> {
            // Without a read function, the buffer is the whole input.
            BytePointer buffer = new BytePointer(allocated(av_mallocz(bytes.length + (long) AVPROBE_PADDING_SIZE)));
            demuxer.memory = allocated(avio_alloc_context(buffer.put(bytes), bytes.length, 0, null, null, null, null));
            demuxer.context.pb(demuxer.memory.seekable(AVIO_SEEKABLE_NORMAL));
            demuxer.openInput("", av_find_input_format(format), Map.of("protocol_whitelist", "none"));
        });
    }

    /**
     * Opens one of FFmpeg's URLs, and reads ahead until the streams are known.
     *
     * @param deadline for opening a network source, and again for each packet; null for no limit
     */
    public static Demuxer open(String url, Map<String, String> options, @Nullable Deadline deadline) {
        return create(demuxer -> {
            demuxer.deadline = deadline;
            if (deadline != null) {
                demuxer.context.interrupt_callback().callback(Deadline.Callback.INSTANCE);
            }
            demuxer.startWaiting();
            demuxer.openInput(url, null, options);
            demuxer.startWaiting();
            check(avformat_find_stream_info(demuxer.context, (AVDictionary) null));
        });
    }

    public boolean hasVideo() {
        return stream != null;
    }

    /** The video's parameters, which the caller closes. */
    public CodecParameters parameters() {
        AVStream video = requireNonNull(stream);
        CodecParameters parameters = new CodecParameters();
        check(avcodec_parameters_copy(parameters.raw, video.codecpar()));
        parameters.aspectNumerator = video.sample_aspect_ratio().num();
        parameters.aspectDenominator = video.sample_aspect_ratio().den();
        return parameters;
    }

    /** FFmpeg's name for the container. */
    public String format() {
        return context.iformat().name().getString();
    }

    /** Whether the container has times of its own. Without them, packets are timed by the codec's frame rate. */
    public boolean hasTimes() {
        return (context.iformat().flags() & AVFMT_NOTIMESTAMPS) == 0 && !format().equals("mpjpeg");
    }

    /** Whether the container's clock may jump, as that of MPEG-TS does where two recordings were joined. */
    public boolean mayJump() {
        return (context.iformat().flags() & AVFMT_TS_DISCONT) != 0;
    }

    /** Whether the input's size in bytes is known, as it is for a file on a disk or a web server. */
    public boolean hasSize() {
        return context.pb() != null && avio_size(context.pb()) > 0;
    }

    /** Whether its header was written after its last frame, as that of a live stream cannot be. iso6 marks fragments. */
    public boolean isFinished() {
        return format().startsWith("mov")
                ? requireNonNull(stream).nb_frames() > 0
                        && !tag("compatible_brands").orElse("").contains("iso6")
                : format().startsWith("matroska") && durationUs().isPresent();
    }

    /** The length that the container states. */
    public OptionalLong durationUs() {
        long ownTicks = requireNonNull(stream).duration();
        long durationUs = ownTicks > 0 ? microseconds(ownTicks) : context.duration();
        return durationUs > 0 && context.duration_estimation_method() != AVFMT_DURATION_FROM_BITRATE
                ? OptionalLong.of(durationUs)
                : OptionalLong.empty();
    }

    /** The time of the first frame that is shown, or 0 if it is not known. */
    public long startUs() {
        long ticks = requireNonNull(stream).start_time();
        return ticks == AV_NOPTS_VALUE ? 0 : microseconds(ticks);
    }

    /** One of the container's tags. */
    public Optional<String> tag(String name) {
        return Optional.ofNullable(av_dict_get(context.metadata(), name, null, 0))
                .map(entry -> entry.value().getString());
    }

    /** The next packet; null after the last. One that has no time follows the one before it. */
    public @Nullable Packet next() {
        startWaiting();
        do {
            av_packet_unref(packet);
            int result = orTimeout(av_read_frame(context, packet));
            if (result == AVERROR_EOF) {
                return null;
            }
            check(result);
        } while (packet.stream_index() != requireNonNull(stream).index() || packet.size() == 0);
        long ticks = packet.pts() != AV_NOPTS_VALUE ? packet.pts() : packet.dts();
        long timeUs = ticks != AV_NOPTS_VALUE ? microseconds(ticks) : nextTimeUs;
        long durationUs = packet.duration() > 0 ? microseconds(packet.duration()) : 0;
        nextTimeUs = timeUs + (durationUs > 0 ? durationUs : USUAL_DURATION_US);
        return Packet.copyOf(packet, timeUs, durationUs);
    }

    @Override
    public void close() {
        startWaiting();
        av_packet_free(packet);
        avformat_close_input(context);
        if (memory != null) {
            av_free(memory.buffer());
            avio_context_free(memory);
            memory = null;
        }
    }

    private static Demuxer create(Consumer<Demuxer> opening) {
        Demuxer demuxer = new Demuxer();
        try {
            opening.accept(demuxer);
            demuxer.chooseStream();
            return demuxer;
        } catch (RuntimeException | Error e) {
            demuxer.close();
            throw e;
        }
    }

    private void openInput(String url, @Nullable AVInputFormat format, Map<String, String> options) {
        AVDictionary dictionary = Ffmpeg.dictionary(options);
        int result = avformat_open_input(context, url, format, dictionary);
        av_dict_free(dictionary);
        check(orTimeout(result));
    }

    /** Takes the first video that is not cover art, and has the others skipped unread. */
    private void chooseStream() {
        for (int i = 0; i < context.nb_streams(); i++) {
            AVStream candidate = context.streams(i);
            if (stream == null
                    && candidate.codecpar().codec_type() == AVMEDIA_TYPE_VIDEO
                    && (candidate.disposition() & AV_DISPOSITION_ATTACHED_PIC) == 0) {
                stream = candidate;
            } else {
                candidate.discard(AVDISCARD_ALL);
            }
        }
    }

    /** Demuxers give all sorts of errors for a wait that was ended. */
    private int orTimeout(int result) {
        return result < 0 && deadline != null && deadline.hasPassed() ? AVERROR_EXIT : result;
    }

    private void startWaiting() {
        if (deadline != null) {
            deadline.restart();
        }
    }

    private long microseconds(long ticks) {
        AVStream video = requireNonNull(stream);
        long timeUs = av_rescale(
                ticks, video.time_base().num() * 1_000_000L, video.time_base().den());
        if (timeUs < -MAX_TIME_US || timeUs > MAX_TIME_US) {
            throw new FfmpegException("a frame's time is out of range");
        }
        return timeUs;
    }
}
