package io.millrace.engine.task.detect;

import io.millrace.engine.image.Box;
import io.millrace.engine.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The names of outputs that hold finished detections side by side.
 *
 * @param count the output that says how many rows are filled, if there is one
 */
record ReadyOutputs(String boxes, String classes, String scores, @Nullable String count) {
    List<Candidate> read(Map<String, Tensor> outputs, BiFunction<OutputMatrix, Integer, Box> boxOfRow) {
        OutputMatrix corners = new OutputMatrix(outputs, boxes);
        OutputMatrix classIds = new OutputMatrix(outputs, classes);
        OutputMatrix values = new OutputMatrix(outputs, scores);
        int rows = Math.min(corners.count(), Math.min(classIds.width(), values.width()));
        int filled = count == null ? rows : Math.min(rows, Math.round(new OutputMatrix(outputs, count).get(0, 0)));
        return IntStream.range(0, filled)
                .mapToObj(i -> new Candidate(classIds.classId(0, i), values.get(0, i), boxOfRow.apply(corners, i)))
                .toList();
    }
}
