package io.millrace.engine.task.detect;

import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.support.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The name of each of a model's classes.
 *
 * @param firstId the number of the class that the first name belongs to
 * @param complete whether the model is known to have no other classes
 */
record ClassNames(int firstId, List<String> names, boolean complete) {
    /** For a model that does not say how many classes it has. */
    static final int UNKNOWN_COUNT = -1;

    private static final Pattern BACKGROUND =
            Pattern.compile("_*(background|bg|unlabell?ed|none|n/a|\\?+)_*", Pattern.CASE_INSENSITIVE);

    /**
     * Lines up a list of labels with a model's classes.
     *
     * @param firstId 1 where the model keeps 0 for the background
     * @param count the number of classes, without the background
     * @throws ModelException if the list cannot be the model's
     */
    static ClassNames of(Model model, List<String> labels, int firstId, int count) {
        if (labels.isEmpty()) {
            List<String> numbers = IntStream.range(firstId, firstId + count)
                    .mapToObj(Integer::toString)
                    .toList();
            return new ClassNames(firstId, numbers, count != UNKNOWN_COUNT);
        }
        if (firstId == 0 && labels.size() == count) {
            return new ClassNames(firstId, labels, true);
        }
        boolean background = BACKGROUND.matcher(labels.get(0)).matches();
        Optional<List<String>> coco = Coco.namesIn(labels);
        List<String> names = labels;
        if (coco.isPresent() && count == Coco.CLASSES) {
            names = coco.get();
        } else if (coco.isPresent() && (count == Coco.IDS || (count == UNKNOWN_COUNT && firstId == 1))) {
            names = Coco.withGaps(coco.get());
        } else if (coco.isPresent() && count == Coco.IDS + 1 && firstId == 0) {
            names = Stream.concat(Stream.of("0"), Coco.withGaps(coco.get()).stream())
                    .toList();
        } else if (labels.size() == count + 1
                && BACKGROUND.matcher(labels.get(labels.size() - 1)).matches()
                && !background) {
            names = labels.subList(0, count);
        } else if (background && labels.size() != count && (firstId == 1 || count != UNKNOWN_COUNT)) {
            names = labels.subList(1, labels.size());
        }
        if (count != UNKNOWN_COUNT && names.size() != count) {
            throw model.refusal("it has " + count + " classes, but there are " + labels.size()
                    + " labels; set detect.labels to a file with one line for each class");
        }
        return new ClassNames(firstId, names, count != UNKNOWN_COUNT);
    }

    String of(int classId) {
        return isNamed(classId) ? names.get(classId - firstId) : Integer.toString(classId);
    }

    /** Accepts the classes with these labels or numbers, or all if none is given. */
    IntPredicate filter(List<String> classes, String modelName, String setting) {
        Set<Integer> ids = new HashSet<>();
        for (String wanted : classes) {
            if (names.contains(wanted)) {
                IntStream.range(0, names.size())
                        .filter(i -> names.get(i).equals(wanted))
                        .forEach(i -> ids.add(firstId + i));
            } else if (wanted.matches("\\d{1,9}") && (!complete || isNamed(Integer.parseInt(wanted)))) {
                ids.add(Integer.parseInt(wanted));
            } else {
                boolean numbersOnly = names.stream().allMatch(name -> name.matches("\\d+"));
                throw new ModelException(modelName + ": it has no class '" + wanted + "' (" + setting + "); "
                        + (numbersOnly
                                ? "its classes have only numbers, so set detect.labels to name them"
                                : "the nearest is '" + Spelling.nearest(wanted, names) + "'"));
            }
        }
        return id -> ids.isEmpty() || ids.contains(id);
    }

    private boolean isNamed(int classId) {
        return classId >= firstId && classId - firstId < names.size();
    }
}
