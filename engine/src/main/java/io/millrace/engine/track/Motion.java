package io.millrace.engine.track;

import io.millrace.engine.image.Box;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Where a track's box is expected, and how surely. The centre moves at a nearly constant velocity, and the width and
 * height drift. All noise is in proportion to the box's size and grows with elapsed time, so neither the resolution nor
 * the frame rate matters.
 */
final class Motion {
    // The error of a detector's centre, and of its width or height, in sizes of the box.
    private static final double BOX_NOISE = 0.06;
    private static final double SIZE_NOISE = 0.05;

    // How far the centre, the sides and the velocity stray in a second, and how fast a new object may be.
    private static final double POSITION_WALK = 0.15;
    private static final double SIZE_WALK = 0.2;
    private static final double VELOCITY_WALK = 0.4;
    private static final double FIRST_VELOCITY = 2;

    /** In standard deviations. */
    private static final double GATE = 4;

    /** The degrees of freedom of the errors' distribution. */
    private static final double TAIL = 3;

    // The four errors of a box are not independent, so these count less than the likelihood says.
    private static final double SIZE_WEIGHT = 0.6;
    private static final double SPREAD_WEIGHT = 0.5;

    private final AxisFilter x;
    private final AxisFilter y;
    private final AxisFilter width;
    private final AxisFilter height;

    Motion(Box box) {
        double size = Math.sqrt(box.area());
        x = new AxisFilter(box.centreX(), BOX_NOISE * size, FIRST_VELOCITY * size);
        y = new AxisFilter(box.centreY(), BOX_NOISE * size, FIRST_VELOCITY * size);
        width = new AxisFilter(box.width(), SIZE_NOISE * size, 0);
        height = new AxisFilter(box.height(), SIZE_NOISE * size, 0);
    }

    Motion(DataInput in) throws IOException {
        x = new AxisFilter(in);
        y = new AxisFilter(in);
        width = new AxisFilter(in);
        height = new AxisFilter(in);
    }

    void write(DataOutput out) throws IOException {
        x.write(out);
        y.write(out);
        width.write(out);
        height.write(out);
    }

    Box box() {
        return Box.around(x.position(), y.position(), width.position(), height.position());
    }

    /** The side of a square of the box's area. */
    double size() {
        return Math.sqrt(width.position() * height.position());
    }

    /** Where the centre of a matching box can be: the expected box, widened by the uncertainty of its place. */
    Box gate() {
        double noise = BOX_NOISE * size();
        return Box.around(
                x.position(),
                y.position(),
                width.position() + 2 * GATE * Math.sqrt(x.innovationVariance(noise)),
                height.position() + 2 * GATE * Math.sqrt(y.innovationVariance(noise)));
    }

    void predict(double seconds) {
        double size = size();
        x.predict(seconds, POSITION_WALK * size, VELOCITY_WALK * size);
        y.predict(seconds, POSITION_WALK * size, VELOCITY_WALK * size);
        width.predict(seconds, SIZE_WALK * size, 0);
        height.predict(seconds, SIZE_WALK * size, 0);
    }

    /** Takes in a box whose noise is so many times the usual. */
    void update(Box box, double noiseFactor) {
        double scale = size() * noiseFactor;
        x.update(box.centreX(), BOX_NOISE * scale);
        y.update(box.centreY(), BOX_NOISE * scale);
        width.update(box.width(), SIZE_NOISE * scale);
        height.update(box.height(), SIZE_NOISE * scale);
    }

    void shift(double dx, double dy) {
        x.shift(dx);
        y.shift(dy);
    }

    /** The negative log-likelihood of a box, less that of a perfect fit to a track with no uncertainty. */
    double surprise(Box box) {
        double size = size();
        double ofPlace = surprise(x, box.centreX(), BOX_NOISE * size) + surprise(y, box.centreY(), BOX_NOISE * size);
        double ofSize =
                surprise(width, box.width(), SIZE_NOISE * size) + surprise(height, box.height(), SIZE_NOISE * size);
        return ofPlace + SIZE_WEIGHT * ofSize;
    }

    /** By Student's t, since occlusion makes a box far more wrong, and more often, than a normal law allows. */
    private static double surprise(AxisFilter axis, double measured, double noise) {
        double variance = axis.innovationVariance(noise);
        double error = measured - axis.position();
        // StrictMath gives the same bits on every machine, and so the same tracks after a failover.
        return (TAIL + 1) / 2 * StrictMath.log(1 + error * error / variance / TAIL)
                + SPREAD_WEIGHT / 2 * StrictMath.log(variance / (noise * noise));
    }
}
