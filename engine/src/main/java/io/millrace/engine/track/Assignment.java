package io.millrace.engine.track;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The matching of greatest total weight in a sparse bipartite graph, by shortest augmenting paths (the Hungarian
 * method). A search visits only the rows that compete for a column, so objects that are far apart cost nothing.
 */
final class Assignment {
    static final int NONE = -1;

    private record Edge(int column, double cost) {}

    private final int columns;
    private final List<List<Edge>> edges = new ArrayList<>();
    private final int[] columnOf;
    private final int[] rowOf;
    private final double[] rowPrice;
    private final double[] columnPrice;
    private final double[] distance;
    private final int[] cameFrom;
    private final boolean[] settled;
    private final int[] reached;

    /** Each row also gets a column of its own, at no cost, which stands for having no match. */
    Assignment(int rows, int columns) {
        this.columns = columns;
        for (int row = 0; row < rows; row++) {
            edges.add(new ArrayList<>(List.of(new Edge(columns + row, 0))));
        }
        int all = columns + rows;
        columnOf = new int[rows];
        rowPrice = new double[rows];
        rowOf = new int[all];
        columnPrice = new double[all];
        distance = new double[all];
        cameFrom = new int[all];
        settled = new boolean[all];
        reached = new int[all];
        Arrays.fill(columnOf, NONE);
        Arrays.fill(rowOf, NONE);
        Arrays.fill(distance, Double.POSITIVE_INFINITY);
    }

    /** Allows a pair, if its weight is above 0. */
    void offer(int row, int column, double weight) {
        if (weight > 0) {
            edges.get(row).add(new Edge(column, -weight));
        }
    }

    /** Each row's column, or {@link #NONE}. */
    int[] solve() {
        for (int row = 0; row < columnOf.length; row++) {
            augment(row);
        }
        return Arrays.stream(columnOf)
                .map(column -> column < columns ? column : NONE)
                .toArray();
    }

    private void augment(int start) {
        int count = 0;
        int end = NONE;
        double length = 0;
        for (int row = start; row != NONE; row = rowOf[end]) {
            for (Edge edge : edges.get(row)) {
                int column = edge.column();
                double through = length + edge.cost() - rowPrice[row] - columnPrice[column];
                if (!settled[column] && through < distance[column]) {
                    if (distance[column] == Double.POSITIVE_INFINITY) {
                        reached[count++] = column;
                    }
                    distance[column] = through;
                    cameFrom[column] = row;
                }
            }
            end = nearestOpen(count);
            settled[end] = true;
            length = distance[end];
        }
        rowPrice[start] += length;
        for (int i = 0; i < count; i++) {
            int column = reached[i];
            if (settled[column] && column != end) {
                rowPrice[rowOf[column]] += length - distance[column];
                columnPrice[column] -= length - distance[column];
            }
            settled[column] = false;
            distance[column] = Double.POSITIVE_INFINITY;
        }
        for (int column = end; column != NONE; ) {
            int row = cameFrom[column];
            int freed = columnOf[row];
            columnOf[row] = column;
            rowOf[column] = row;
            column = freed;
        }
    }

    private int nearestOpen(int count) {
        int nearest = NONE;
        for (int i = 0; i < count; i++) {
            int column = reached[i];
            if (!settled[column] && (nearest == NONE || distance[column] < distance[nearest])) {
                nearest = column;
            }
        }
        return nearest;
    }
}
