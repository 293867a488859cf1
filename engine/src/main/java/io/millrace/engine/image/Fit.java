package io.millrace.engine.image;

/** How a picture is brought to the size of a model's input. */
public enum Fit {
    /** Each side is scaled on its own. */
    STRETCH,
    /** The whole picture keeps its proportions, centred on grey (114). */
    LETTERBOX,
    /** A letterbox whose padding ends at the next multiple of 32 pixels, so that the input's size varies. */
    RECTANGLE,
    /** The picture keeps its proportions and fills the input; what stands out on both sides is cut off. */
    CROP,
    /** The picture goes in at its own size, scaled down only if it is larger than the input. */
    SHRINK,
    /** A letterbox with all of its padding at the right and the bottom, as YOLOX has it. */
    LETTERBOX_TOP_LEFT,
    /**
     * The picture keeps its proportions, with no padding. Its shorter side gets the smaller number of the size, unless
     * its longer side would then pass the larger number. DETR's makers resize this way.
     */
    SHORTEST_EDGE;

    /** Whether the input's size depends on the picture, so that the model must take any size. */
    public boolean varies() {
        return this == RECTANGLE || this == SHRINK || this == SHORTEST_EDGE;
    }
}
