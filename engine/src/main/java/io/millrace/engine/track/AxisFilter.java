package io.millrace.engine.track;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A Kalman filter of one coordinate and its velocity, in pixels and seconds. Noise is given as a standard deviation. */
final class AxisFilter {
    private double position;
    private double velocity;
    private double positionVariance;
    private double covariance;
    private double velocityVariance;

    AxisFilter(double position, double positionNoise, double velocityNoise) {
        this.position = position;
        positionVariance = positionNoise * positionNoise;
        velocityVariance = velocityNoise * velocityNoise;
    }

    AxisFilter(DataInput in) throws IOException {
        position = in.readDouble();
        velocity = in.readDouble();
        positionVariance = in.readDouble();
        covariance = in.readDouble();
        velocityVariance = in.readDouble();
    }

    void write(DataOutput out) throws IOException {
        out.writeDouble(position);
        out.writeDouble(velocity);
        out.writeDouble(positionVariance);
        out.writeDouble(covariance);
        out.writeDouble(velocityVariance);
    }

    double position() {
        return position;
    }

    /** The variance of a measurement's distance from the prediction. */
    double innovationVariance(double noise) {
        return positionVariance + noise * noise;
    }

    /** Steps ahead. Position and velocity each take a random walk, which spreads by so much in one second. */
    void predict(double seconds, double positionWalk, double velocityWalk) {
        double acceleration = velocityWalk * velocityWalk * seconds;
        position += velocity * seconds;
        positionVariance += seconds
                * (2 * covariance + seconds * (velocityVariance + acceleration / 3) + positionWalk * positionWalk);
        covariance += seconds * (velocityVariance + acceleration / 2);
        velocityVariance += acceleration;
    }

    void update(double measured, double noise) {
        double variance = innovationVariance(noise);
        double positionGain = positionVariance / variance;
        double velocityGain = covariance / variance;
        double innovation = measured - position;
        position += positionGain * innovation;
        velocity += velocityGain * innovation;
        velocityVariance -= velocityGain * covariance;
        covariance *= 1 - positionGain;
        positionVariance *= 1 - positionGain;
    }

    void shift(double pixels) {
        position += pixels;
    }
}
