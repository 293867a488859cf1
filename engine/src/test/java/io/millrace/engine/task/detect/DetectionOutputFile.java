package io.millrace.engine.task.detect;

import io.millrace.engine.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;

/** Writes OpenVINO IR whose DetectionOutput layer has one prior, and always finds one class in it. */
final class DetectionOutputFile {
    private DetectionOutputFile() {}

    static Path write(Path folder, int classes, int found) throws IOException {
        float[] weights = new float[4 + 8 + classes];
        System.arraycopy(new float[] {0.25f, 0.25f, 0.5f, 0.5f, 1, 1, 1, 1}, 0, weights, 4, 8);
        weights[12 + found] = 0.75f;
        byte[] bytes = new byte[4 * weights.length];
        Tensor.of(weights, weights.length).bytes().get(bytes);
        Files.write(folder.resolve("ssd.bin"), bytes);
        return Files.writeString(
                folder.resolve("ssd.xml"),
                """
                <net name="ssd" version="11"><layers>
                <layer id="0" name="picture" type="Parameter" version="opset1">
                  <data shape="1,3,8,8" element_type="f32"/><output><port id="0"/></output></layer>
                %s%s%s
                <layer id="4" name="found" type="DetectionOutput" version="opset1">
                  <data num_classes="%d" keep_top_k="2" nms_threshold="0.5" confidence_threshold="0.1" normalized="true"
                        background_label_id="0" code_type="caffe.PriorBoxParameter.CORNER"/>
                  <input><port id="0"/><port id="1"/><port id="2"/></input><output><port id="3"/></output></layer>
                <layer id="5" name="result" type="Result" version="opset1"><input><port id="0"/></input></layer>
                </layers><edges>
                <edge from-layer="1" from-port="0" to-layer="4" to-port="0"/>
                <edge from-layer="2" from-port="0" to-layer="4" to-port="1"/>
                <edge from-layer="3" from-port="0" to-layer="4" to-port="2"/>
                <edge from-layer="4" from-port="3" to-layer="5" to-port="0"/>
                </edges></net>"""
                        .formatted(
                                constant(1, 0, 1, 4), constant(2, 12, 1, classes), constant(3, 4, 1, 2, 4), classes));
    }

    private static String constant(int id, int first, int... shape) {
        return """
                <layer id="%d" name="c%1$d" type="Const" version="opset1">
                  <data element_type="f32" shape="%s" offset="%d" size="%d"/><output><port id="0">%s</port></output></layer>
                """
                .formatted(
                        id,
                        Arrays.stream(shape).mapToObj(Integer::toString).collect(Collectors.joining(",")),
                        4 * first,
                        4 * Arrays.stream(shape).reduce(1, (a, b) -> a * b),
                        Arrays.stream(shape)
                                .mapToObj(n -> "<dim>" + n + "</dim>")
                                .collect(Collectors.joining()));
    }
}
