package io.millrace.engine.testing;

import io.millrace.engine.Model;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;

/** Detectors for a 64 x 64 input whose outputs are given. */
public final class Detectors {
    /** At the strides 8, 16 and 32. */
    public static final int CELLS = 64 + 16 + 4;

    private Detectors() {}

    /** {@code [1, count, width]}, with zeros after the given rows. */
    public static Tensor rows(int count, float[]... first) {
        int width = first[0].length;
        float[] values = new float[count * width];
        for (int row = 0; row < first.length; row++) {
            System.arraycopy(first[row], 0, values, row * width, width);
        }
        return Tensor.of(values, 1, count, width);
    }

    /** {@code [1, width, cells]}, as YOLO from v8 on gives it. */
    public static Tensor columns(float[]... first) {
        return rows(CELLS, first).transpose(0, 2, 1);
    }

    public static Model model(Map<String, Tensor> outputs, Map<String, String> metadata, String... labels) {
        return Models.of(Pictures.answering(outputs, 1, 3, 64, 64).build(), metadata, List.of(labels));
    }
}
