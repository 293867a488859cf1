package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avcodec.AV_INPUT_BUFFER_PADDING_SIZE;
import static org.bytedeco.ffmpeg.global.avcodec.AV_PKT_DATA_NEW_EXTRADATA;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_get_name;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_copy;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_free;
import static org.bytedeco.ffmpeg.global.avutil.av_free;
import static org.bytedeco.ffmpeg.global.avutil.av_mallocz;

import org.bytedeco.ffmpeg.avcodec.AVCodecParameters;
import org.bytedeco.javacpp.BytePointer;

/** What a container says of its video: the codec and its headers, the size, the colours and the rotation. */
public final class CodecParameters implements AutoCloseable {
    final AVCodecParameters raw = allocated(avcodec_parameters_alloc());

    /** The container's own ratio of a pixel's width to its height, which wins over the codec's; 0 if it has none. */
    int aspectNumerator;

    int aspectDenominator = 1;

    CodecParameters() {}

    public CodecParameters copy() {
        CodecParameters copy = new CodecParameters();
        check(avcodec_parameters_copy(copy.raw, raw));
        copy.aspectNumerator = aspectNumerator;
        copy.aspectDenominator = aspectDenominator;
        return copy;
    }

    /** FFmpeg's name for the codec, such as {@code h264}. */
    public String codec() {
        return avcodec_get_name(raw.codec_id()).getString();
    }

    /** The width in stored pixels; 0 where only the frames tell. */
    public int width() {
        return raw.width();
    }

    public int height() {
        return raw.height();
    }

    /**
     * Takes over what a key frame tells: new codec headers, as after a change of size in an MP4 or FLV file; and the size
     * and headers of a stream that was joined too long before a key frame for FFmpeg to find them.
     */
    public void update(Packet key, Parser.Header header) {
        if (header.width() > 0) {
            raw.width(header.width()).height(header.height());
        }
        byte[] headers = key.sideData().get(AV_PKT_DATA_NEW_EXTRADATA);
        if (headers == null && raw.extradata_size() == 0 && hasNalUnits()) {
            // A muxer picks the parameter sets out of the frame.
            headers = key.data();
        }
        if (headers != null) {
            av_free(raw.extradata());
            raw.extradata(new BytePointer(allocated(av_mallocz(headers.length + AV_INPUT_BUFFER_PADDING_SIZE))));
            raw.extradata_size(headers.length).extradata().put(headers);
        }
    }

    /** Whether the codec is H.264 or H.265. */
    public boolean hasNalUnits() {
        return codec().equals("h264") || codec().equals("hevc");
    }

    @Override
    public void close() {
        avcodec_parameters_free(raw);
    }
}
