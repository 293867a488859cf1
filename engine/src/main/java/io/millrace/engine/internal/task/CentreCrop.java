package io.millrace.engine.internal.task;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.tensor.Tensor;

/**
 * A resize followed by a centre crop, to the pixel as torchvision and Transformers do them. It applies where the fit
 * is {@link Fit#CROP}.
 *
 * @param widthShare the crop's width as a share of the width that the picture is resized to
 * @param keepsRatio whether the resize covers that size with the picture's proportions, or stretches to it
 * @param roundsDown whether an odd margin is rounded down, as Transformers does, or to the nearest even number
 */
public record CentreCrop(double widthShare, double heightShare, boolean keepsRatio, boolean roundsDown) {
    /** Keeps a quotient that is a whole number from being rounded down. */
    private static final double SLACK = 1e-9;

    /** {@code Resize(size / share)} and {@code CenterCrop(size)}. */
    public static CentreCrop torchvision(double share) {
        return new CentreCrop(share, share, true, false);
    }

    /** The model's input for the picture. */
    public Tensor apply(Preprocessing preprocessing, Picture picture) {
        if (preprocessing.fit() != Fit.CROP) {
            return preprocessing.apply(picture).tensor();
        }
        double width = Math.floor(preprocessing.width() / widthShare + SLACK);
        double height = Math.floor(preprocessing.height() / heightShare + SLACK);
        if (keepsRatio) {
            double scale = Math.max(width / picture.width(), height / picture.height());
            width = Math.floor(picture.width() * scale + SLACK);
            height = Math.floor(picture.height() * scale + SLACK);
        }
        double left = round((width - preprocessing.width()) / 2);
        double top = round((height - preprocessing.height()) / 2);
        Box kept = new Box(left, top, left + preprocessing.width(), top + preprocessing.height())
                .scaled(picture.width() / width, picture.height() / height);
        return preprocessing.withFit(Fit.STRETCH).apply(picture, kept).tensor();
    }

    private double round(double margin) {
        return roundsDown ? Math.floor(margin) : Math.rint(margin);
    }
}
