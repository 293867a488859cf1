package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.internal.graph.GraphBuilder;

/**
 * Core ML's non-maximum suppression, in which a box has one class: the one of its best score.
 *
 * @param perClass whether a box suppresses only those of its own class
 * @param minRows the number of rows that a result is padded to
 * @param maxRows the most boxes to keep, or -1 for all
 */
record NonMaxSuppression(GraphBuilder graph, boolean perClass, long minRows, long maxRows) {
    /**
     * The indices of the kept boxes, best first. Boxes are {@code [n, 4]} as centre and size, and scores {@code [n,
     * classes]}.
     */
    String kept(String boxes, String scores, String iou, String minScore) {
        String best = graph.node("ReduceMax", scores, graph.ints(1))
                .with("keepdims", 0)
                .output();
        String most = graph.ints(maxRows < 0 ? Integer.MAX_VALUE : maxRows);
        String ranked = perClass ? graph.unsqueeze(byClass(scores, best), 0) : graph.unsqueeze(best, 0, 1);
        String triples = graph.node("NonMaxSuppression", graph.unsqueeze(boxes, 0), ranked, most, iou, minScore)
                .with("center_point_box", 1)
                .output();
        String indices = graph.gather(triples, graph.index(2), 1);
        String count = graph.add("Min", graph.add("Shape", indices), most);
        String order = graph.node("TopK", graph.add("Gather", best, indices), count)
                .outputs(2)
                .get(1);
        return graph.add("Gather", indices, order);
    }

    String rows(String matrix, String kept) {
        return padded(graph.add("Gather", matrix, kept), graph.scalar(0));
    }

    String padded(String rows, String filler) {
        if (minRows == 0) {
            return rows;
        }
        String count = graph.node("Shape", rows).with("end", 1).output();
        String missing = graph.add("Max", graph.add("Sub", graph.ints(minRows), count), graph.ints(0));
        String pads = graph.concat(0, graph.ints(0), missing);
        return graph.add("Pad", rows, pads, filler, graph.ints(0));
    }

    /** Scores as {@code [classes, n]}, where each box has minus infinity for every class but its best. */
    private String byClass(String scores, String best) {
        String classes = graph.add("Gather", graph.add("Shape", scores), graph.index(1));
        String all = graph.count(classes);
        String own =
                graph.node("ArgMax", scores).with("axis", 1).with("keepdims", 0).output();
        String matches = graph.add("Equal", graph.unsqueeze(all, 1), own);
        return graph.add("Where", matches, best, graph.scalar(Double.NEGATIVE_INFINITY));
    }
}
