package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_alloc;
import static org.bytedeco.ffmpeg.global.avcodec.av_packet_free;
import static org.bytedeco.ffmpeg.global.avcodec.av_parser_close;
import static org.bytedeco.ffmpeg.global.avcodec.av_parser_init;
import static org.bytedeco.ffmpeg.global.avcodec.av_parser_parse2;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_alloc_context3;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_free_context;
import static org.bytedeco.ffmpeg.global.avcodec.avcodec_parameters_to_context;
import static org.bytedeco.ffmpeg.global.avutil.AV_PICTURE_TYPE_B;
import static org.bytedeco.ffmpeg.global.avutil.AV_PICTURE_TYPE_P;
import static org.bytedeco.ffmpeg.global.avutil.av_free;
import static org.bytedeco.ffmpeg.global.avutil.av_mallocz;

import org.bytedeco.ffmpeg.avcodec.AVCodecContext;
import org.bytedeco.ffmpeg.avcodec.AVCodecParserContext;
import org.bytedeco.ffmpeg.avcodec.AVPacket;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/** Reads what frames' own headers say, without decoding them. A container may say otherwise, or nothing. */
public final class Parser implements AutoCloseable {
    /**
     * A frame's header, as far as the codec's parser tells.
     *
     * @param width 0 if unknown, like the height
     * @param predicted whether it is known to need other frames
     */
    public record Header(int width, int height, boolean predicted) {}

    private final AVCodecContext context = allocated(avcodec_alloc_context3(null));
    private final AVPacket input = allocated(av_packet_alloc());
    private final IntPointer outputSize = new IntPointer(allocated(av_mallocz(Integer.BYTES)));
    private final @Nullable AVCodecParserContext parser;

    public Parser(CodecParameters parameters) {
        check(avcodec_parameters_to_context(context, parameters.raw));
        parser = av_parser_init(context.codec_id());
        if (parser != null) {
            parser.flags(AVCodecParserContext.PARSER_FLAG_COMPLETE_FRAMES);
        }
    }

    public Header parse(Packet packet) {
        if (parser == null) {
            return new Header(0, 0, false);
        }
        packet.copyTo(input);
        av_parser_parse2(
                parser, context, new BytePointer((Pointer) null), outputSize, input.data(), input.size(), 0, 0, 0);
        return new Header(
                parser.width(),
                parser.height(),
                parser.pict_type() == AV_PICTURE_TYPE_P || parser.pict_type() == AV_PICTURE_TYPE_B);
    }

    @Override
    public void close() {
        av_parser_close(parser);
        av_free(outputSize);
        av_packet_free(input);
        avcodec_free_context(context);
    }
}
