package io.millrace.engine.image;

import io.millrace.engine.Internal;
import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import java.awt.image.BufferedImage;
import java.util.List;
import java.util.Objects;

/** An upright picture with eight bits each of red, green and blue. It is immutable. */
public final class Picture {
    /** The steps turn these pixels upright without a copy. */
    final Raster raster;

    private final int width;
    private final int height;
    private final int origin;
    private final int stepX;
    private final int stepY;

    /** The value of EXIF's orientation tag that has been applied. */
    private final int orientation;

    Picture(byte[] bgr, int width, int height) {
        this(new Raster.Packed(bgr), width, height);
    }

    Picture(Raster raster, int width, int height) {
        this(raster, width, height, 0, 3, 3 * width);
    }

    private Picture(Raster raster, int width, int height, int origin, int stepX, int stepY) {
        this(raster, width, height, origin, stepX, stepY, 1);
    }

    private Picture(Raster raster, int width, int height, int origin, int stepX, int stepY, int orientation) {
        this.orientation = orientation;
        this.raster = raster;
        this.width = width;
        this.height = height;
        this.origin = origin;
        this.stepX = stepX;
        this.stepY = stepY;
    }

    /**
     * Decodes JPEG, PNG, WebP, BMP, GIF or TIFF, and applies its EXIF orientation. Transparency is dropped, and of
     * several frames the first is taken. Called from a task, it stops at the record's time limit.
     *
     * @throws RecordException if the bytes are empty, too large, in another format, cut off or damaged
     */
    public static Picture decode(byte[] encoded, Limits limits) {
        return FileFormat.of(limits.check(encoded)).decode(encoded, limits);
    }

    /** A copy of an image's pixels. */
    public static Picture of(BufferedImage image) {
        return new Picture(Pixels.copy(image), image.getWidth(), image.getHeight());
    }

    /**
     * A picture that takes over an array of blue, green and red bytes, row by row, and is turned by an EXIF orientation.
     *
     * @hidden
     */
    @Internal
    public static Picture ofBgr(byte[] bgr, int width, int height, int orientation) {
        Objects.checkFromIndexSize(0, 3L * width * height, bgr.length);
        return new Picture(bgr, width, height).upright(orientation);
    }

    /**
     * A copy of the blue, green and red bytes, row by row.
     *
     * @hidden
     */
    @Internal
    public byte[] toBgr() {
        byte[] bgr = raster.bgr();
        byte[] rows = new byte[3 * width * height];
        int runBytes = stepX == 3 ? 3 * width : 3;
        for (int y = 0, at = 0; y < height; y++) {
            for (int x = 0; x < width; x += runBytes / 3, at += runBytes) {
                System.arraycopy(bgr, rowOffset(y) + columnOffset(x), rows, at, runBytes);
            }
        }
        return rows;
    }

    public int width() {
        return width;
    }

    public int height() {
        return height;
    }

    public Box bounds() {
        return new Box(0, 0, width, height);
    }

    /** One pixel as {@code 0xRRGGBB}. */
    public int rgb(int x, int y) {
        int at = rowOffset(Objects.checkIndex(y, height)) + columnOffset(Objects.checkIndex(x, width));
        byte[] bgr = raster.bgr();
        return (bgr[at + 2] & 0xff) << 16 | (bgr[at + 1] & 0xff) << 8 | (bgr[at] & 0xff);
    }

    List<Raster.Channel> channels() {
        return raster.channels(origin, stepX, stepY);
    }

    int rowOffset(int y) {
        return origin + y * stepY;
    }

    int columnOffset(int x) {
        return x * stepX;
    }

    /** This picture at a position on a larger one of one colour, as the first frame of an animation is shown. */
    Picture onCanvas(int canvasWidth, int canvasHeight, int left, int top, int backgroundRgb) {
        if (canvasWidth == width && canvasHeight == height) {
            return this;
        }
        byte[] canvas = new byte[3 * canvasWidth * canvasHeight];
        for (int y = -top, at = 0; y < canvasHeight - top; y++) {
            for (int x = -left; x < canvasWidth - left; x++, at += 3) {
                Pixels.put(canvas, at, x >= 0 && x < width && y >= 0 && y < height ? rgb(x, y) : backgroundRgb);
            }
        }
        return new Picture(canvas, canvasWidth, canvasHeight);
    }

    /** The picture as it is meant to be seen, given the value of EXIF's orientation tag. */
    Picture upright(int orientation) {
        Picture turned = turned(orientation);
        return new Picture(raster, turned.width, turned.height, turned.origin, turned.stepX, turned.stepY, orientation);
    }

    /** The pixels as the file stores them, before its EXIF orientation was applied. */
    public Picture asStored() {
        return turned(orientation == 6 ? 8 : orientation == 8 ? 6 : orientation);
    }

    /** A box in the pixels of {@link #asStored}, in this picture's. */
    public Box toUpright(Box stored) {
        Box box = orientation >= 5 && orientation <= 8
                ? new Box(stored.y1(), stored.x1(), stored.y2(), stored.x2())
                : stored;
        boolean mirrored = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
        boolean flipped = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8;
        return new Box(
                mirrored ? width - box.x2() : box.x1(),
                flipped ? height - box.y2() : box.y1(),
                mirrored ? width - box.x1() : box.x2(),
                flipped ? height - box.y1() : box.y2());
    }

    /** The pixels within {@link #cropBounds}. Nothing is copied. */
    public Picture crop(Box region) {
        Box crop = cropBounds(region);
        int start = rowOffset((int) crop.y1()) + columnOffset((int) crop.x1());
        return new Picture(raster, (int) crop.width(), (int) crop.height(), start, stepX, stepY);
    }

    /** A region rounded to whole pixels and cut to the picture's edges. It keeps at least one pixel. */
    public Box cropBounds(Box region) {
        long left = Math.max(0, Math.min(width - 1, Math.round(region.x1())));
        long top = Math.max(0, Math.min(height - 1, Math.round(region.y1())));
        long right = Math.max(left + 1, Math.min(width, Math.round(region.x2())));
        long bottom = Math.max(top + 1, Math.min(height, Math.round(region.y2())));
        return new Box((double) left, (double) top, (double) right, (double) bottom);
    }

    private Picture turned(int orientation) {
        return switch (orientation) {
            case 2 -> mirrored();
            case 3 -> mirrored().flipped();
            case 4 -> flipped();
            case 5 -> transposed();
            case 6 -> transposed().mirrored();
            case 7 -> transposed().mirrored().flipped();
            case 8 -> transposed().flipped();
            default -> this;
        };
    }

    /** The picture with left and right swapped. */
    public Picture mirrored() {
        return new Picture(raster, width, height, origin + columnOffset(width - 1), -stepX, stepY);
    }

    private Picture flipped() {
        return new Picture(raster, width, height, rowOffset(height - 1), stepX, -stepY);
    }

    private Picture transposed() {
        return new Picture(raster, height, width, origin, stepY, stepX);
    }
}
