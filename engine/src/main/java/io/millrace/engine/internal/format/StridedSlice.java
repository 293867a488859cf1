package io.millrace.engine.internal.format;

import io.millrace.engine.internal.graph.GraphBuilder;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * A slice as NumPy writes it, such as {@code x[1:, ..., None, 3]}, in the encoding that TensorFlow and OpenVINO share.
 * Bit {@code i} of each mask speaks of the {@code i}-th item between the brackets.
 *
 * @param strides one for each item
 * @param openBegin items that have no begin
 * @param openEnd items that have no end
 * @param ellipsis the item that stands for all the axes that no other names
 * @param newAxis items that insert an axis of length one
 * @param shrink items that are one index, whose axis goes away
 */
public record StridedSlice(List<Long> strides, long openBegin, long openEnd, long ellipsis, long newAxis, long shrink) {
    /** The mask of a list with a 0 or a 1 for each item. */
    public static long mask(long... flags) {
        return IntStream.range(0, flags.length).mapToLong(i -> flags[i] << i).sum();
    }

    /** Slices a value. {@code begin} and {@code end} are {@code int64} vectors, which need not be constants. */
    public String apply(GraphBuilder graph, String x, String begin, String end) {
        List<Integer> cut = items(i ->
                !has(ellipsis | newAxis, i) && (has(shrink, i) || !has(openBegin & openEnd, i) || strides.get(i) != 1));
        List<Integer> shrunk = items(i -> has(shrink & ~ellipsis & ~newAxis, i));
        List<Integer> inserted = items(i -> has(newAxis & ~ellipsis, i));
        String y = cut.isEmpty() ? x : slice(graph, x, begin, end, cut);
        if (!shrunk.isEmpty()) {
            y = graph.add("Squeeze", y, graph.ints(each(shrunk, i -> axis(i, newAxis))));
        }
        return inserted.isEmpty()
                ? y
                : graph.add("Unsqueeze", y, graph.ints(each(inserted, i -> axis(i, shrink & ~newAxis))));
    }

    private String slice(GraphBuilder graph, String x, String begin, String end, List<Integer> cut) {
        String picked = graph.ints(each(cut, i -> i));
        String from = graph.add("Gather", begin, picked);
        String to = graph.add("Gather", end, picked);
        String first = graph.ints(each(cut, i -> strides.get(i) > 0 ? 0 : -1));
        String last = graph.ints(each(cut, i -> strides.get(i) > 0 ? Long.MAX_VALUE : Long.MIN_VALUE));
        String starts = where(graph, cut, openBegin & ~shrink, first, from);
        String next = graph.add(
                "Where",
                graph.add("Equal", from, graph.ints(-1)),
                graph.ints(Long.MAX_VALUE),
                graph.add("Add", from, graph.ints(1)));
        String ends = where(graph, cut, shrink, next, where(graph, cut, openEnd, last, to));
        String steps = graph.ints(each(cut, i -> has(shrink, i) ? 1 : strides.get(i)));
        return graph.add("Slice", x, starts, ends, graph.ints(each(cut, i -> axis(i, newAxis))), steps);
    }

    private static String where(GraphBuilder graph, List<Integer> items, long mask, String set, String clear) {
        long count = items.stream().filter(i -> has(mask, i)).count();
        if (count == 0 || count == items.size()) {
            return count == 0 ? clear : set;
        }
        Tensor flags = Tensor.of(each(items, i -> has(mask, i) ? 1 : 0), items.size());
        return graph.add("Where", graph.constant(flags.cast(DataType.BOOL)), set, clear);
    }

    /**
     * The axis that an item refers to, if the {@code absent} items take up no axis. After an ellipsis it is negative.
     */
    private long axis(int item, long absent) {
        return items(i -> i < item && has(ellipsis, i)).isEmpty()
                ? items(i -> i < item && !has(absent, i)).size()
                : -items(i -> i >= item && !has(absent, i)).size();
    }

    private List<Integer> items(IntPredicate wanted) {
        return IntStream.range(0, strides.size()).filter(wanted).boxed().toList();
    }

    private static long[] each(List<Integer> items, ToLongFunction<Integer> value) {
        return items.stream().mapToLong(value).toArray();
    }

    private static boolean has(long mask, int item) {
        return ((mask >> item) & 1) != 0;
    }
}
