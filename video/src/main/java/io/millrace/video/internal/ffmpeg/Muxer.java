package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_copy;
import static org.bytedeco.ffmpeg.global.avformat.AVIO_FLAG_WRITE;
import static org.bytedeco.ffmpeg.global.avformat.av_write_frame;
import static org.bytedeco.ffmpeg.global.avformat.av_write_trailer;
import static org.bytedeco.ffmpeg.global.avformat.avformat_alloc_output_context2;
import static org.bytedeco.ffmpeg.global.avformat.avformat_free_context;
import static org.bytedeco.ffmpeg.global.avformat.avformat_new_stream;
import static org.bytedeco.ffmpeg.global.avformat.avformat_write_header;
import static org.bytedeco.ffmpeg.global.avformat.avio_close;
import static org.bytedeco.ffmpeg.global.avformat.avio_close_dyn_buf;
import static org.bytedeco.ffmpeg.global.avformat.avio_open;
import static org.bytedeco.ffmpeg.global.avformat.avio_open_dyn_buf;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_free;
import static org.bytedeco.ffmpeg.global.avutil.av_free;
import static org.bytedeco.ffmpeg.global.avutil.av_rescale;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avformat.AVFormatContext;
import org.bytedeco.ffmpeg.avformat.AVIOContext;
import org.bytedeco.ffmpeg.avformat.AVStream;
import org.bytedeco.ffmpeg.avutil.AVDictionary;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/** Puts the packets of one video stream into a container, with times in whole milliseconds. */
public final class Muxer implements AutoCloseable {
    private final AVFormatContext context = new AVFormatContext(null);
    private final AVIOContext output = new AVIOContext(null);
    private final AVPacket packet = allocated(av_packet_alloc());
    private final boolean inMemory;

    private Muxer(String format, @Nullable String url) {
        inMemory = url == null;
        try {
            check(avformat_alloc_output_context2(context, null, format, url));
            check(inMemory ? avio_open_dyn_buf(output) : avio_open(output, url, AVIO_FLAG_WRITE));
            context.pb(output);
        } catch (RuntimeException | Error e) {
            close();
            throw e;
        }
    }

    /** A Matroska file. Of the containers for clips, it alone holds every codec, and needs no times of decoding. */
    public static byte[] matroska(CodecParameters parameters, List<Packet> packets, Map<String, String> tags) {
        long firstUs = packets.stream().mapToLong(Packet::timeUs).min().orElseThrow();
        try (Muxer muxer = new Muxer("matroska", null)) {
            muxer.context.metadata(Ffmpeg.dictionary(tags));
            // A clip is read whole, so it needs no index and no stated length.
            muxer.writeHeader(parameters, Map.of("fflags", "+bitexact", "write_crc32", "0", "live", "1"));
            long decodingTimeUs = -1000L * packets.size();
            for (Packet next : packets) {
                decodingTimeUs += 1000;
                muxer.write(next.at(next.timeUs() - firstUs), decodingTimeUs);
            }
            muxer.finish();
            return muxer.takeBytes();
        }
    }

    /** Starts an MP4 file, with its index in front so that browsers can play it while it loads. */
    public static Muxer mp4(CodecParameters parameters, Path file) {
        Muxer muxer = new Muxer("mp4", "file:" + file);
        try {
            muxer.writeHeader(parameters, Map.of("movflags", "+faststart"));
            return muxer;
        } catch (RuntimeException | Error e) {
            muxer.close();
            throw e;
        }
    }

    /** Adds a packet of a stream without B-frames. */
    public void write(Packet next) {
        write(next, next.timeUs());
    }

    /** Writes the index. */
    public void finish() {
        check(av_write_trailer(context));
    }

    @Override
    public void close() {
        if (inMemory && !output.isNull()) {
            takeBytes();
        }
        avio_close(output);
        output.setNull();
        avformat_free_context(context);
        context.setNull();
        av_packet_free(packet);
    }

    private void writeHeader(CodecParameters parameters, Map<String, String> options) {
        AVStream stream = allocated(avformat_new_stream(context, null));
        check(avcodec_parameters_copy(stream.codecpar(), parameters.raw));
        // A tag means something only in the container that it came from.
        stream.codecpar().codec_tag(0);
        stream.sample_aspect_ratio().num(parameters.aspectNumerator).den(parameters.aspectDenominator);
        stream.time_base().num(1).den(1000);
        AVDictionary dictionary = Ffmpeg.dictionary(options);
        int result = avformat_write_header(context, dictionary);
        av_dict_free(dictionary);
        check(result);
    }

    private void write(Packet next, long decodingTimeUs) {
        next.copyTo(packet);
        packet.pts(ticks(next.timeUs())).dts(ticks(decodingTimeUs)).duration(ticks(next.durationUs()));
        check(av_write_frame(context, packet));
    }

    private long ticks(long timeUs) {
        AVStream stream = context.streams(0);
        return av_rescale(timeUs, stream.time_base().den(), stream.time_base().num() * 1_000_000L);
    }

    private byte[] takeBytes() {
        BytePointer buffer = new BytePointer((Pointer) null);
        int sizeBytes = avio_close_dyn_buf(output, buffer);
        output.setNull();
        try {
            return Ffmpeg.copy(buffer, sizeBytes);
        } finally {
            av_free(buffer);
        }
    }
}
