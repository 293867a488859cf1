package io.millrace.engine.task.detect;

/** The overlap of two rotated boxes as one less the Hellinger distance of their Gaussians (Llerena et al., 2021). */
final class ProbIou {
    /** The covariance of a uniform distribution over a rotated box. */
    private record Covariance(double xx, double yy, double xy) {
        static Covariance of(Candidate candidate) {
            double along = Math.pow(candidate.box().width(), 2) / 12;
            double across = Math.pow(candidate.box().height(), 2) / 12;
            double cos = Math.cos(candidate.extras.get(0));
            double sin = Math.sin(candidate.extras.get(0));
            return new Covariance(
                    along * cos * cos + across * sin * sin,
                    along * sin * sin + across * cos * cos,
                    (along - across) * cos * sin);
        }

        double determinant() {
            return xx * yy - xy * xy;
        }
    }

    private ProbIou() {}

    /** Each candidate's one extra value is its angle in radians. */
    static double of(Candidate first, Candidate second) {
        Covariance a = Covariance.of(first);
        Covariance b = Covariance.of(second);
        Covariance mean = new Covariance((a.xx + b.xx) / 2, (a.yy + b.yy) / 2, (a.xy + b.xy) / 2);
        double dx = first.box().centreX() - second.box().centreX();
        double dy = first.box().centreY() - second.box().centreY();
        double mahalanobis = (mean.yy * dx * dx - 2 * mean.xy * dx * dy + mean.xx * dy * dy) / mean.determinant();
        double bhattacharyya =
                mahalanobis / 8 + Math.log(mean.determinant() / Math.sqrt(a.determinant() * b.determinant())) / 2;
        return 1 - Math.sqrt(Math.max(0, 1 - Math.exp(-bhattacharyya)));
    }
}
