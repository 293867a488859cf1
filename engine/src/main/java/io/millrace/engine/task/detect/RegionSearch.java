package io.millrace.engine.task.detect;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Placement;
import io.millrace.engine.internal.task.Crops;
import io.millrace.engine.internal.task.FrameChange;
import io.millrace.engine.task.Step;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Runs a detector only where a frame has changed, at the scale of a full run, and keeps the standing boxes elsewhere.
 * All boxes here are in the pixels of the full run's input.
 */
final class RegionSearch {
    /** A box is looked for again once this share of it has changed. Until then, someone may walk by a parked car. */
    private static final double MAX_DISTURBANCE = 0.05;
    /** A box that a window cuts off is only worth a full run if it is as good as this. */
    private static final double CONFIDENT = 0.4;
    /** This share of a box within another of its class makes it a piece of that one. */
    private static final double PIECE = 0.8;

    private final BiFunction<Picture, Placement, Step<List<Candidate>>> model;
    private final Suppression suppression;

    private List<Candidate> standing = List.of();
    /** For each standing box, the share of it that has changed since it was found. */
    private Map<Candidate, Double> disturbance = Map.of();

    private long lastRun = -1;

    /** Takes a function that runs the model on an input of any size, and gives its boxes after suppression. */
    RegionSearch(BiFunction<Picture, Placement, Step<List<Candidate>>> model, Suppression suppression) {
        this.model = model;
        this.suppression = suppression;
    }

    /** The frame's boxes, best first. */
    Step<List<Candidate>> find(Picture picture, Placement full, FrameChange change) {
        if (change.cells().isEmpty() || change.run() != lastRun + 1) {
            return findEverywhere(picture, full, change);
        }
        List<Box> cells = change.cells().stream()
                .map(cell -> full.toInput(cell).intersection(full.target()))
                .filter(cell -> cell.area() > 0)
                .toList();
        if (cells.isEmpty()) {
            // All that has changed is cropped away.
            change.searchedOnly(change.cells(), 0);
            return stand(standing, disturbance, change);
        }
        IdentityHashMap<Candidate, Double> shares = new IdentityHashMap<>();
        List<Candidate> kept = new ArrayList<>();
        List<Box> disturbed = new ArrayList<>();
        for (Candidate old : standing) {
            Box box = old.box().intersection(full.target());
            double share = disturbance.getOrDefault(old, 0.0) + overlap(cells, box) / box.area();
            if (share < MAX_DISTURBANCE) {
                kept.add(old);
                shares.put(old, share);
            } else if (box.area() > 0) {
                disturbed.add(box);
            }
        }
        Box input = new Box(0, 0, full.width(), full.height());
        List<Box> parts = Stream.concat(disturbed.stream(), cells.stream()).toList();
        List<SearchWindow> windows = SearchWindow.covering(parts, input);
        if (windows.isEmpty()) {
            return findEverywhere(picture, full, change);
        }
        return Crops.map(windows, window -> model.apply(picture, full.window(window.bounds())))
                .then(found -> {
                    List<Candidate> all = new ArrayList<>(kept);
                    for (int i = 0; i < windows.size(); i++) {
                        if (!addNew(all, windows.get(i), found.get(i), kept, input)) {
                            return findEverywhere(picture, full, change);
                        }
                    }
                    change.searchedOnly(
                            windows.stream()
                                    .map(one -> full.toPicture(one.core()))
                                    .toList(),
                            windows.stream()
                                            .mapToDouble(one -> one.bounds().area())
                                            .sum()
                                    / input.area());
                    return stand(suppression.select(all.stream(), false), shares, change);
                });
    }

    /** Adds the boxes that a window answers for. False if it shows part of an unknown object, or may show part of a known one. */
    private static boolean addNew(
            List<Candidate> all, SearchWindow window, List<Candidate> found, List<Candidate> kept, Box input) {
        for (Candidate inWindow : found) {
            Box box =
                    inWindow.box().shifted(window.bounds().x1(), window.bounds().y1());
            Candidate candidate = inWindow.withBox(box);
            if (box.intersection(window.core()).area() == 0 || kept.stream().anyMatch(old -> isSame(candidate, old))) {
                continue;
            }
            boolean cut = window.cuts(box, input);
            boolean piece =
                    kept.stream().anyMatch(old -> isPiece(candidate, old) && (cut || window.cuts(old.box(), input)));
            if (!cut && !piece) {
                all.add(candidate);
            } else if (cut != piece && candidate.score() >= CONFIDENT) {
                return false;
            }
        }
        return true;
    }

    private Step<List<Candidate>> findEverywhere(Picture picture, Placement full, FrameChange change) {
        return model.apply(picture, full).then(found -> stand(found, Map.of(), change));
    }

    private Step<List<Candidate>> stand(List<Candidate> boxes, Map<Candidate, Double> shares, FrameChange change) {
        standing = boxes;
        disturbance = shares;
        lastRun = change.run();
        return new Step.Done<>(boxes);
    }

    private static boolean isSame(Candidate found, Candidate old) {
        return found.classId() == old.classId() && found.box().iou(old.box()) > PIECE;
    }

    private static boolean isPiece(Candidate found, Candidate old) {
        return found.classId() == old.classId()
                && found.box().intersection(old.box()).area()
                        > PIECE * found.box().area();
    }

    private static double overlap(List<Box> cells, Box box) {
        return cells.stream().mapToDouble(cell -> cell.intersection(box).area()).sum();
    }
}
