package io.millrace.video.internal.ffmpeg;

import static io.millrace.video.internal.ffmpeg.Ffmpeg.allocated;
import static io.millrace.video.internal.ffmpeg.Ffmpeg.check;
import static org.bytedeco.ffmpeg.global.avutil.AVCHROMA_LOC_UNSPECIFIED;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_PRI_UNSPECIFIED;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_RANGE_JPEG;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_SPC_BT470BG;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_SPC_BT709;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_SPC_SMPTE170M;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_SPC_UNSPECIFIED;
import static org.bytedeco.ffmpeg.global.avutil.AVCOL_TRC_UNSPECIFIED;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_BGR24;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUV420P;
import static org.bytedeco.ffmpeg.global.avutil.AV_PIX_FMT_YUVJ420P;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_alloc;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_free;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_get_buffer;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_make_writable;
import static org.bytedeco.ffmpeg.global.avutil.av_frame_unref;
import static org.bytedeco.ffmpeg.global.swscale.SWS_ACCURATE_RND;
import static org.bytedeco.ffmpeg.global.swscale.SWS_BICUBIC;
import static org.bytedeco.ffmpeg.global.swscale.sws_alloc_context;
import static org.bytedeco.ffmpeg.global.swscale.sws_free_context;
import static org.bytedeco.ffmpeg.global.swscale.sws_scale_frame;
import static org.bytedeco.ffmpeg.global.swscale.sws_test_colorspace;

import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Yuv420;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.bytedeco.ffmpeg.avutil.AVFrame;
import org.bytedeco.ffmpeg.swscale.SwsContext;
import org.bytedeco.javacpp.BytePointer;

/** Converts between YUV and RGB, by each frame's own range and matrix. Its buffers are kept while the size stays. */
final class Converter implements AutoCloseable {
    private final SwsContext scaler = allocated(sws_alloc_context()).threads(1);
    private final AVFrame bgr = allocated(av_frame_alloc());
    private final AVFrame yuv = allocated(av_frame_alloc());

    /** A copy of a frame's planes, if it has the layout and matrix of nearly all cameras. */
    static Optional<Yuv420> planes(AVFrame frame) {
        int width = frame.width();
        int height = frame.height();
        boolean full = frame.format() == AV_PIX_FMT_YUVJ420P;
        Yuv420.Matrix matrix =
                switch (frame.colorspace()) {
                    case AVCOL_SPC_UNSPECIFIED, AVCOL_SPC_BT470BG, AVCOL_SPC_SMPTE170M -> Yuv420.Matrix.BT601;
                    case AVCOL_SPC_BT709 -> Yuv420.Matrix.BT709;
                    default -> null;
                };
        if (!(full || frame.format() == AV_PIX_FMT_YUV420P) || matrix == null || width % 2 != 0 || height % 2 != 0) {
            return Optional.empty();
        }
        byte[] planes = new byte[width * height / 2 * 3];
        for (int plane = 0, at = 0; plane < 3; plane++) {
            int halvings = plane == 0 ? 0 : 1;
            int strideBytes = frame.linesize(plane);
            ByteBuffer rows = frame.data(plane)
                    .capacity((long) strideBytes * (height >> halvings))
                    .asByteBuffer();
            for (int y = 0; y < height >> halvings; y++, at += width >> halvings) {
                rows.get(y * strideBytes, planes, at, width >> halvings);
            }
        }
        return Optional.of(new Yuv420(planes, width, height, matrix, full || frame.color_range() == AVCOL_RANGE_JPEG));
    }

    /**
     * A frame's blue, green and red bytes, scaled to a width. As in FFmpeg's program and OpenCV, only its matrix and range
     * count: HDR is not tone-mapped, and chroma is not shifted.
     */
    byte[] toBgr(AVFrame frame, int width) {
        frame.color_primaries(AVCOL_PRI_UNSPECIFIED).color_trc(AVCOL_TRC_UNSPECIFIED);
        frame.chroma_location(AVCHROMA_LOC_UNSPECIFIED);
        frame.flags(frame.flags() & ~AVFrame.AV_FRAME_FLAG_INTERLACED);
        if (sws_test_colorspace(frame.colorspace(), 0) == 0) {
            frame.colorspace(AVCOL_SPC_UNSPECIFIED);
        }
        resize(bgr, AV_PIX_FMT_BGR24, width, frame.height());
        check(sws_scale_frame(scaler.flags(SWS_BICUBIC), bgr, frame));
        int rowBytes = 3 * width;
        byte[] pixels = new byte[rowBytes * frame.height()];
        BytePointer rows = bgr.data(0);
        long strideBytes = bgr.linesize(0);
        for (int y = 0; y < frame.height(); y++) {
            rows.position(y * strideBytes).get(pixels, y * rowBytes, rowBytes);
        }
        return pixels;
    }

    /**
     * A picture in 4:2:0 with BT.601's matrix, scaled to a size. The frame is good until the next call.
     *
     * @param range one of FFmpeg's {@code AVCOL_RANGE} values
     */
    AVFrame toYuv(Picture picture, int width, int height, int range) {
        resize(bgr, AV_PIX_FMT_BGR24, picture.width(), picture.height());
        byte[] pixels = picture.toBgr();
        int rowBytes = 3 * picture.width();
        BytePointer rows = bgr.data(0);
        long strideBytes = bgr.linesize(0);
        for (int y = 0; y < picture.height(); y++) {
            rows.position(y * strideBytes).put(pixels, y * rowBytes, rowBytes);
        }
        resize(yuv, AV_PIX_FMT_YUV420P, width, height);
        check(av_frame_make_writable(yuv));
        yuv.colorspace(AVCOL_SPC_SMPTE170M).color_range(range);
        check(sws_scale_frame(scaler.flags(SWS_BICUBIC | SWS_ACCURATE_RND), yuv, bgr));
        return yuv;
    }

    @Override
    public void close() {
        av_frame_free(yuv);
        av_frame_free(bgr);
        sws_free_context(scaler);
    }

    private static void resize(AVFrame frame, int format, int width, int height) {
        if (frame.width() != width || frame.height() != height) {
            av_frame_unref(frame);
            check(av_frame_get_buffer(frame.format(format).width(width).height(height), 0));
        }
    }
}
