package io.millrace.engine.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.millrace.engine.tensor.Tensor;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class Yuv420Test {
    /** The colour bars of the two standards. */
    @ParameterizedTest
    @CsvSource({
        "BT601, false, 81, 90, 240, 0xff0000",
        "BT601, false, 145, 54, 34, 0x00ff00",
        "BT709, false, 32, 240, 118, 0x0000ff",
        "BT709, false, 219, 16, 138, 0xffff00",
        "BT601, true, 76, 85, 255, 0xff0000",
        "BT601, false, 255, 128, 128, 0xffffff",
        "BT709, false, 0, 128, 128, 0x000000"
    })
    void coloursFollowTheMatrixAndRange(Yuv420.Matrix matrix, boolean full, int y, int u, int v, int rgb) {
        byte[] planes = {(byte) y, (byte) y, (byte) y, (byte) y, (byte) u, (byte) v};

        int actual = new Yuv420(planes, 2, 2, matrix, full).picture(1).rgb(1, 1);

        for (int shift = 0; shift < 24; shift += 8) {
            assertThat((actual >> shift) & 0xff).isCloseTo((rgb >> shift) & 0xff, within(1));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
    void anInputFromThePlanesIsThatFromTheConvertedFrame(int orientation) {
        Picture frame = frame(orientation).crop(new Box(3, 1, 20, 18));
        Picture converted = Picture.ofBgr(frame.toBgr(), frame.width(), frame.height(), 1);
        Preprocessing how = Preprocessing.of(5 + 4 * orientation, 23, Fit.LETTERBOX, ChannelOrder.RGB);

        // Each of luma and chroma is rounded once more.
        assertThat(how.apply(frame).tensor().floats())
                .containsExactly(how.apply(converted).tensor().floats(), within(2f));
    }

    @Test
    void aWindowIsThatPartOfTheWholeInput() {
        Picture frame = frame(1);
        Preprocessing how = Preprocessing.of(64, 64, Fit.LETTERBOX, ChannelOrder.RGB);
        Tensor whole = how.apply(frame).tensor();
        Random random = new Random(1);
        for (int i = 0; i < 50; i++) {
            int left = random.nextInt(60);
            int top = random.nextInt(60);
            int right = random.nextInt(left + 1, 65);
            int bottom = random.nextInt(top + 1, 65);

            assertThat(how.apply(frame, how.place(frame).window(new Box(left, top, right, bottom)))
                            .tensor())
                    .isEqualTo(whole.slice(2, top, bottom).slice(3, left, right));
        }
    }

    /** Colours that RGB can show, so that nothing is clipped. */
    private static Picture frame(int orientation) {
        Random random = new Random(orientation);
        byte[] planes = new byte[32 * 20 * 3 / 2];
        for (int i = 0; i < planes.length; i++) {
            planes[i] = (byte) (i < 32 * 20 ? random.nextInt(70, 180) : random.nextInt(108, 148));
        }
        return new Yuv420(planes, 32, 20, Yuv420.Matrix.BT709, false).picture(orientation);
    }
}
