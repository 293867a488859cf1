package io.millrace.engine.track;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AssignmentTest {
    @Test
    void findsTheWeightThatAnExhaustiveSearchFinds() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            int columns = random.nextInt(7);
            int[][] weights = new int[random.nextInt(7)][columns];
            Assignment assignment = new Assignment(weights.length, columns);
            for (int row = 0; row < weights.length; row++) {
                for (int column = 0; column < columns; column++) {
                    weights[row][column] = random.nextInt(-5, 12);
                    assignment.offer(row, column, weights[row][column]);
                }
            }
            int[] matches = assignment.solve();
            int total = 0;
            for (int row = 0; row < weights.length; row++) {
                total += matches[row] == Assignment.NONE ? 0 : weights[row][matches[row]];
            }
            assertThat(total).isEqualTo(best(weights, 0, 0));
            assertThat(Arrays.stream(matches).filter(column -> column != Assignment.NONE))
                    .doesNotHaveDuplicates();
        }
    }

    private static int best(int[][] weights, int row, int taken) {
        if (row == weights.length) {
            return 0;
        }
        int best = best(weights, row + 1, taken);
        for (int column = 0; column < weights[row].length; column++) {
            if ((taken & 1 << column) == 0) {
                best = Math.max(best, weights[row][column] + best(weights, row + 1, taken | 1 << column));
            }
        }
        return best;
    }
}
