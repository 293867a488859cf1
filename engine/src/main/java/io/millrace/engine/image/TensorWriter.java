package io.millrace.engine.image;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes resized rows into a tensor, in a model's channel order, layout, range and type. */
final class TensorWriter {
    private final Preprocessing how;
    private final int channels;
    private final int width;
    private final int height;
    private final DataType written;
    private final ByteBuffer data;
    /** The model's value for each channel and byte. */
    private final float[][] values;

    private final float[] line;

    private TensorWriter(Preprocessing how, int width, int height) {
        this.how = how;
        this.width = width;
        this.height = height;
        channels = how.channelOrder.count();
        written = how.type() == DataType.UINT8 ? DataType.UINT8 : DataType.FLOAT32;
        data = ByteBuffer.allocate(Math.toIntExact(written.sizeBytes(channels, height, width)))
                .order(ByteOrder.LITTLE_ENDIAN);
        line = new float[channels * width];
        values = new float[channels][256];
        for (int channel = 0; channel < channels; channel++) {
            double mean = how.mean[channel % how.mean.length];
            double scale = how.scale[channel % how.scale.length];
            for (int level = 0; level < 256; level++) {
                values[channel][level] = (float) ((level - mean) / scale);
            }
        }
    }

    static Tensor write(Picture picture, Placement placement, Preprocessing how) {
        TensorWriter writer = new TensorWriter(how, placement.width(), placement.height());
        Resampler resampler = new Resampler(picture, placement);
        for (int y = 0; y < placement.height(); y++) {
            writer.convert(resampler.row(y));
            writer.store(y);
        }
        long[] shape = how.layout.shape(writer.channels, placement.height(), placement.width());
        return Tensor.wrap(writer.written, writer.data, shape).cast(how.type());
    }

    private void convert(int[][] bgr) {
        if (how.channelOrder == ChannelOrder.GREY) {
            for (int x = 0; x < width; x++) {
                line[x] = values[0][(114 * bgr[0][x] + 587 * bgr[1][x] + 299 * bgr[2][x] + 500) / 1000];
            }
            return;
        }
        boolean planar = how.layout == Layout.NCHW;
        int step = planar ? 1 : 3;
        for (int channel = 0; channel < 3; channel++) {
            int[] levels = bgr[how.channelOrder == ChannelOrder.BGR ? channel : 2 - channel];
            int to = planar ? channel * width : channel;
            float[] table = values[channel];
            for (int x = 0; x < width; x++) {
                line[to + x * step] = table[levels[x]];
            }
        }
    }

    private void store(int y) {
        int planes = how.layout == Layout.NCHW ? channels : 1;
        int length = line.length / planes;
        for (int plane = 0; plane < planes; plane++) {
            int at = (plane * height + y) * length;
            if (written == DataType.FLOAT32) {
                data.asFloatBuffer().put(at, line, plane * length, length);
            } else {
                for (int i = 0; i < length; i++) {
                    data.array()[at + i] = (byte) (int) line[plane * length + i];
                }
            }
        }
    }
}
