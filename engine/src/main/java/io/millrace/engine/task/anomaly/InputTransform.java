package io.millrace.engine.task.anomaly;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Placement;
import io.millrace.engine.image.Preprocessing;

/**
 * How a picture reaches the network. A centre crop is a box in fractions of what it is cut from.
 *
 * @param cropBefore the part of the picture that becomes the graph's input
 * @param cropInside the part of that input which the graph keeps, and its map covers
 * @param ownSizeUpTo a picture with no longer side than this goes in at its own size, for the graph to resize
 */
record InputTransform(Preprocessing preprocessing, Box cropBefore, Box cropInside, int ownSizeUpTo) {
    static final Box WHOLE = new Box(0, 0, 1, 1);

    private static final int USUAL_SIDE = 224;

    /** Releases 0.5 to 0.7 describe their transform, later ones hold it in the graph, and earlier ones do neither. */
    static InputTransform of(Model model) {
        String transform = model.metadata().get("transform");
        if (transform != null) {
            return Albumentations.read(model, transform);
        }
        GraphTransform inside = new GraphTransform(model);
        if (GraphScoring.suits(model) || model.metadata().containsKey("task") || inside.resizes()) {
            return inside.transform();
        }
        return new InputTransform(stretched(USUAL_SIDE, USUAL_SIDE).withImageNetStatistics(), WHOLE, WHOLE, 0);
    }

    static Preprocessing stretched(int width, int height) {
        return Preprocessing.of(width, height, Fit.STRETCH, ChannelOrder.RGB);
    }

    Preprocessing.Prepared prepare(Picture picture) {
        Preprocessing how = Math.max(picture.width(), picture.height()) <= ownSizeUpTo
                ? preprocessing.withSize(picture.width(), picture.height()).withFit(Fit.STRETCH)
                : preprocessing;
        return how.apply(picture, cropBefore.within(picture.bounds()));
    }

    /** The part of the picture that the map covers, in its pixels. */
    Box seen(Placement placement) {
        return placement.toPicture(cropInside.scaled(placement.width(), placement.height()));
    }
}
