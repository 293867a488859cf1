package io.millrace.engine.task.anomaly;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * All that the model says of one picture, with the map that is too large for a result.
 *
 * @param shown the picture, or the crop of it that was judged
 * @param crop where that lies in the picture
 * @param seen the part that the map covers, in the stored pixels of what was shown
 */
record Inspection(Picture picture, Picture shown, Box crop, Box seen, Scoring.Scores scores) {
    private static final int RED = 0xff5050;
    private static final int GREEN = 0x00e060;
    private static final int WHITE = 0xffffff;

    Anomaly anomaly() {
        List<Region> regions = scores.map().regions(seen, shown.asStored().bounds()).stream()
                .map(region -> new Region(inPicture(region.box()), region.score()))
                .collect(Collectors.toCollection(ArrayList::new));
        return new Anomaly(
                picture.width(), picture.height(), scores.anomalous(), scores.score(), scores.rawScore(), regions);
    }

    Drawing draw() {
        Drawing drawing = new Drawing(picture);
        scores.map().paint(drawing, seen, shown.asStored().bounds(), this::inPicture);
        anomaly().regions().forEach(region -> drawing.box(region.box(), label("region", region.score()), WHITE));
        String verdict = label(scores.anomalous() ? "anomalous" : "normal", scores.score());
        return drawing.box(inPicture(seen).intersection(crop), verdict, scores.anomalous() ? RED : GREEN);
    }

    private Box inPicture(Box stored) {
        return shown.toUpright(stored).shifted(crop.x1(), crop.y1());
    }

    private static String label(String text, double score) {
        return String.format(Locale.ROOT, "%s %.2f", text, score);
    }
}
