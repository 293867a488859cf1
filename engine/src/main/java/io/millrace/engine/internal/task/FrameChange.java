package io.millrace.engine.internal.task;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import java.util.List;

/** What has changed in the frame that a task is being run on. A detector that searches only there says so here. */
public final class FrameChange {
    private final Picture picture;
    private final long run;
    private final List<Box> cells;
    private List<Box> searched = List.of();
    private double runShare = 1;

    /**
     * @param run one more than for the frame that the standing answer came from
     * @param cells where the picture has changed since then; none if a full run is due
     */
    public FrameChange(Picture picture, long run, List<Box> cells) {
        this.picture = picture;
        this.run = run;
        this.cells = cells;
    }

    @SuppressWarnings("ReferenceEquality") // A task of the user's may hand its detector a crop or a mirror image.
    public boolean isOf(Picture other) {
        return picture == other;
    }

    public long run() {
        return run;
    }

    public List<Box> cells() {
        return cells;
    }

    /**
     * Notes that the answer is new only within some regions of the picture.
     *
     * @param share the pixels that went through the model, over those of a full run
     */
    public void searchedOnly(List<Box> regions, double share) {
        searched = regions;
        runShare = share;
    }

    /** Empty after a full run. */
    public List<Box> searched() {
        return searched;
    }

    public double runShare() {
        return runShare;
    }
}
