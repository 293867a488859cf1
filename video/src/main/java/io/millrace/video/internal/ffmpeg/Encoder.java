package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_alloc_context3;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_find_encoder_by_name;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_free_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_open2;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_from_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_receive_packet;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_send_frame;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_RANGE_JPEG;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_RANGE_MPEG;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_SPC_SMPTE170M;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUV420P;
import static org.bytedeco.ffmpeg.global.avutil.av_dict_free;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.image.Picture;
import java.util.Map;
import org.bytedeco.ffmpeg.avcodec.AVCodec;
import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.ffmpeg.avutil.AVDictionary;

/** Encodes pictures of one size, each at once to one packet. A picture of another size is scaled to it. */
public final class Encoder implements AutoCloseable {
    private static final int LEAST_H264_SIDE = 16;

    static {
        Ffmpeg.setUp();
    }

    private final AVCodecContext context;
    private final AVPacket output = allocated(av_packet_alloc());
    private final Converter converter = new Converter();
    private long count;

    private Encoder(String name, int width, int height, int range, Map<String, String> options) {
        AVCodec codec = avcodec_find_encoder_by_name(name);
        context = allocated(avcodec_alloc_context3(codec));
        context.width(width).height(height).pix_fmt(AV_PIX_FMT_YUV420P).thread_count(1);
        context.color_range(range).colorspace(AVCOL_SPC_SMPTE170M);
        // At a fixed quantiser the rate does not matter, and the packets get their times afterwards.
        context.time_base().num(1).den(25);
        AVDictionary dictionary = Ffmpeg.dictionary(options);
        int result = avcodec_open2(context, codec, dictionary);
        av_dict_free(dictionary);
        if (result < 0) {
            close();
            throw new RecordException(
                    FailureKind.TOO_LARGE, "frames of " + width + " x " + height + " pixels cannot be encoded");
        }
    }

    /**
     * H.264 without B-frames, whose sides are rounded up to even numbers.
     *
     * @param quantiser from 12 to 51; six more give about half the bytes
     * @param keyFrameInterval the frames from one key frame to the next
     */
    public static Encoder h264(int width, int height, int quantiser, int keyFrameInterval) {
        return new Encoder(
                "libopenh264",
                Math.max(LEAST_H264_SIDE, width + width % 2),
                Math.max(LEAST_H264_SIDE, height + height % 2),
                AVCOL_RANGE_MPEG,
                Map.of(
                        "qmin",
                        Integer.toString(quantiser),
                        "qmax",
                        Integer.toString(quantiser),
                        "g",
                        Integer.toString(keyFrameInterval),
                        "profile",
                        "high",
                        "coder",
                        "cabac",
                        "flags",
                        "+global_header"));
    }

    /** JPEG files of a high quality. */
    public static Encoder jpeg(int width, int height) {
        return new Encoder("mjpeg", width, height, AVCOL_RANGE_JPEG, Map.of("qmin", "3", "qmax", "3"));
    }

    /** The parameters for a container, which the caller closes. */
    public CodecParameters parameters() {
        CodecParameters parameters = new CodecParameters();
        check(avcodec_parameters_from_context(parameters.raw, context));
        return parameters;
    }

    public Packet encode(Picture picture, long timeUs) {
        check(avcodec_send_frame(
                context,
                converter
                        .toYuv(picture, context.width(), context.height(), context.color_range())
                        .pts(count++)));
        check(avcodec_receive_packet(context, output));
        return Packet.copyOf(output, timeUs, 0);
    }

    @Override
    public void close() {
        converter.close();
        av_packet_free(output);
        avcodec_free_context(context);
    }
}
