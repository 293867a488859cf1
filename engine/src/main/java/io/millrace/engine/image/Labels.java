package io.millrace.engine.image;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A drawing's labels. They are placed together at the end, the latest first, each at the first free spot around its box.
 * Where there is none, a label shrinks, then drops its score, and at last is left out.
 */
final class Labels {
    private static final double LINE_HEIGHT = 1.3;
    private static final double BASELINE = 0.98;
    private static final double PADDING = 0.28;
    private static final double LEAST_PIXELS = 9;
    private static final int MAX_LETTERS = 120;

    /** How much wider than its box a label may be before it shrinks. */
    private static final double OVERHANG = 1.25;

    /** A spot at which a label would hide more than this part of some box is the last choice. */
    private static final double MOST_HIDDEN = 0.2;

    /** @param line for a caption, its place up from the box's bottom; else -1 */
    private record Label(Box box, int line, String text, int rgb) {}

    /** A label in its place, with the text and the size that fitted there. */
    record Tag(Box area, String text, double size, int rgb) {}

    private final Box picture;
    private final double usualSize;
    private final double leastSize;
    private final List<Label> labels = new ArrayList<>();

    Labels(Box picture) {
        this.picture = picture;
        this.usualSize = Math.max(11, Math.max(picture.width(), picture.height()) / 48);
        this.leastSize = Math.max(LEAST_PIXELS, usualSize * 0.6);
    }

    void add(Box box, String text, int rgb) {
        addCaption(box, -1, text, rgb);
    }

    void addCaption(Box box, int line, String text, int rgb) {
        if (!text.isBlank() && Double.isFinite(box.width() + box.height())) {
            labels.add(new Label(box, line, text, rgb));
        }
    }

    boolean isEmpty() {
        return labels.isEmpty();
    }

    List<Tag> layOut() {
        List<Tag> placed = new ArrayList<>();
        for (int i = labels.size() - 1; i >= 0; i--) {
            place(labels.get(i), placed).ifPresent(placed::add);
        }
        return placed;
    }

    void paint(Graphics2D pen) {
        for (Tag tag : layOut()) {
            Box area = tag.area();
            pen.setColor(new Color(tag.rgb()));
            pen.fill(new Rectangle2D.Double(area.x1(), area.y1(), area.width(), area.height()));
            pen.setColor(isLight(tag.rgb()) ? Color.BLACK : Color.WHITE);
            pen.fill(Typeface.ROBOTO.outline(tag.text(), tag.size(), area.x1() + PADDING * tag.size(), (double)
                    Math.round(area.y1() + BASELINE * tag.size())));
        }
    }

    private Optional<Tag> place(Label label, List<Tag> placed) {
        String whole = cut(label.text());
        String brief = whole.replaceFirst("(?<=\\S) [01]\\.\\d+$", "");
        List<Stream<Tag>> tries = new ArrayList<>();
        boolean isSmall = label.box().area() > 0
                && widthOf(whole, leastSize) > 2 * label.box().width();
        if (!isSmall) {
            tries.add(spots(label, whole, sizeFor(label, whole)));
            tries.add(spots(label, whole, leastSize));
        }
        tries.add(spots(label, brief, leastSize));
        List<Tag> free = tries.stream()
                .flatMap(spots -> spots)
                .filter(tag -> placed.stream()
                        .allMatch(other -> other.area().intersection(tag.area()).area() == 0))
                .toList();
        return free.stream().filter(this::hidesNoObject).findFirst().or(() -> free.stream()
                .findFirst());
    }

    private boolean hidesNoObject(Tag tag) {
        return labels.stream()
                .map(Label::box)
                .allMatch(box -> box.intersection(tag.area()).area() <= MOST_HIDDEN * box.area());
    }

    /** A box's captions share one size, so that their lines stack. Text at a point has the usual one. */
    private double sizeFor(Label label, String text) {
        Box box = label.box();
        if (box.area() == 0) {
            return usualSize;
        }
        double fitting = label.line() >= 0 ? box.width() / 8 : OVERHANG * box.width() / widthOf(text, 1);
        return Math.max(leastSize, Math.min(usualSize, Math.min(fitting, box.height() / 3)));
    }

    private Stream<Tag> spots(Label label, String text, double wantedSize) {
        double size = Math.min(wantedSize, Math.max(LEAST_PIXELS, picture.width() / widthOf(text, 1)));
        double width = Math.ceil(widthOf(text, size));
        double height = Math.ceil(LINE_HEIGHT * size);
        Box box = label.box();
        Stream<Point> corners = label.line() >= 0
                ? IntStream.rangeClosed(1, 4)
                        .mapToObj(up -> new Point(box.x1(), box.y2() - (label.line() + up) * height))
                : around(box, width, height);
        return corners.map(corner -> {
            double left = Math.max(0, Math.min(Math.floor(corner.x()), picture.width() - width));
            double top = Math.max(0, Math.min(Math.floor(corner.y()), picture.height() - height));
            return new Tag(new Box(left, top, left + width, top + height), text, size, label.rgb());
        });
    }

    /** The top left corners for a label, best first: along the box's top and bottom, beside it, and a line further off. */
    private static Stream<Point> around(Box box, double width, double height) {
        Function<Double, Stream<Point>> atBothEnds =
                top -> Stream.of(new Point(box.x1(), top), new Point(box.x2() - width, top));
        return Stream.of(
                        Stream.of(box.y1() - height, box.y1(), box.y2(), box.y2() - height)
                                .flatMap(atBothEnds),
                        Stream.of(new Point(box.x2(), box.y1()), new Point(box.x1() - width, box.y1())),
                        Stream.of(box.y1() - 2 * height, box.y2() + height, box.y1() + height)
                                .flatMap(atBothEnds))
                .flatMap(points -> points);
    }

    /** The text, ended early if even small letters would not fit the picture. */
    private String cut(String text) {
        int[] letters = text.codePoints().limit(MAX_LETTERS).toArray();
        String kept = new String(letters, 0, letters.length);
        for (int count = letters.length - 1; count > 0 && widthOf(kept, LEAST_PIXELS) > picture.width(); count--) {
            kept = new String(letters, 0, count) + "…";
        }
        return kept;
    }

    private static double widthOf(String text, double size) {
        return (Typeface.ROBOTO.width(text) + 2 * PADDING) * size;
    }

    private static boolean isLight(int rgb) {
        return 0.299 * (rgb >> 16 & 0xff) + 0.587 * (rgb >> 8 & 0xff) + 0.114 * (rgb & 0xff) > 110;
    }
}
