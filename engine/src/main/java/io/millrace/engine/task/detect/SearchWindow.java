package io.millrace.engine.task.detect;

import io.millrace.engine.image.Box;
import java.util.ArrayList;
import java.util.List;

/**
 * A part of a model's input that is run by itself. It lies on the grid of the network's coarsest stride, so its cells
 * are those of a full run, and only lack what is beyond its edges.
 *
 * @param core the changes and the boxes that they disturb
 * @param bounds the core with a margin, which is what the model sees
 */
record SearchWindow(Box core, Box bounds) {
    static final int STRIDE = 32;

    private static final int MARGIN = 24;
    /** Starting a run costs about as much as this many pixels. */
    private static final int RUN_COST = 96 * 96;
    /** Past this share of a full run's cost, the full run is the better buy. */
    private static final double MAX_COST = 0.8;
    /** More separate changes than this are rain or a shaking camera. */
    private static final int MAX_CORES = 64;
    /** Changes this near to each other are one. */
    private static final int GAP = 8;
    /** A box this near to an edge may go on beyond it. */
    private static final int EDGE = 2;

    /** The windows around some parts of the input, or none if they would save too little. */
    static List<SearchWindow> covering(List<Box> parts, Box input) {
        List<Box> cores = new ArrayList<>();
        for (Box part : parts) {
            join(cores, part);
            if (cores.size() > MAX_CORES) {
                return List.of();
            }
        }
        List<SearchWindow> windows = new ArrayList<>();
        cores.forEach(core -> join(windows, around(core, input), input));
        return windows.stream().mapToDouble(SearchWindow::cost).sum() <= MAX_COST * (input.area() + RUN_COST)
                ? windows
                : List.of();
    }

    /** Whether a box reaches an edge of the window that is not the input's own. */
    boolean cuts(Box box, Box input) {
        return (bounds.x1() > input.x1() && box.x1() < bounds.x1() + EDGE)
                || (bounds.y1() > input.y1() && box.y1() < bounds.y1() + EDGE)
                || (bounds.x2() < input.x2() && box.x2() > bounds.x2() - EDGE)
                || (bounds.y2() < input.y2() && box.y2() > bounds.y2() - EDGE);
    }

    private double cost() {
        return bounds.area() + RUN_COST;
    }

    private static void join(List<Box> cores, Box part) {
        Box reach = grown(part, GAP);
        for (int i = 0; i < cores.size(); i++) {
            if (cores.get(i).intersection(reach).area() > 0) {
                join(cores, union(cores.remove(i), part));
                return;
            }
        }
        cores.add(part);
    }

    private static void join(List<SearchWindow> windows, SearchWindow added, Box input) {
        for (int i = 0; i < windows.size(); i++) {
            SearchWindow other = windows.get(i);
            SearchWindow both = around(union(other.core, added.core), input);
            if (both.cost() <= other.cost() + added.cost()
                    || other.core.intersection(added.core).area() > 0) {
                windows.remove(i);
                join(windows, both, input);
                return;
            }
        }
        windows.add(added);
    }

    private static SearchWindow around(Box core, Box input) {
        Box wide = grown(core, MARGIN).scaled(1.0 / STRIDE, 1.0 / STRIDE);
        Box cells = new Box(Math.floor(wide.x1()), Math.floor(wide.y1()), Math.ceil(wide.x2()), Math.ceil(wide.y2()));
        return new SearchWindow(core, cells.scaled(STRIDE, STRIDE).intersection(input));
    }

    private static Box grown(Box box, double by) {
        return new Box(box.x1() - by, box.y1() - by, box.x2() + by, box.y2() + by);
    }

    private static Box union(Box a, Box b) {
        return new Box(
                Math.min(a.x1(), b.x1()), Math.min(a.y1(), b.y1()), Math.max(a.x2(), b.x2()), Math.max(a.y2(), b.y2()));
    }
}
