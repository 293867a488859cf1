package com.example;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Model;
import io.millrace.engine.image.Box;
import io.millrace.engine.image.Placement;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.classify.Classification;
import io.millrace.engine.task.classify.Classifications;
import io.millrace.engine.task.classify.ClassifyTask;
import io.millrace.engine.task.detect.Candidate;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.detect.DetectorFamily;
import io.millrace.engine.task.each.Attributed;
import io.millrace.engine.task.each.EachTask;
import io.millrace.engine.task.segment.SegmentTask;
import io.millrace.engine.task.segment.SegmentedDetection;
import io.millrace.engine.task.segment.SegmentedDetections;
import io.millrace.engine.tensor.Tensor;
import io.millrace.operators.Inference;
import io.millrace.operators.Prediction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The code on the manual's pages about the picture tasks, so that the compiler checks it. */
@SuppressWarnings("UnusedVariable") // A snippet ends where the reader takes over.
final class TaskSnippets {
    static final String EACH_IN_SQL =
            """
            CREATE MODEL cars
            INPUT (picture BYTES)
            OUTPUT (
              detections ARRAY<ROW<label STRING, attributes ROW<colour ROW<classes ARRAY<ROW<label STRING>>>>>>,
              `error` ROW<kind STRING, message STRING>)
            WITH ('provider' = 'millrace', 'task' = 'detect', 'model' = 'yolov8n.onnx',
              'each.colour.task' = 'classify', 'each.colour.model' = 'colours.onnx', 'each.colour.classes' = 'car')
            """;

    private TaskSnippets() {}

    static void segment(Path photo) throws IOException {
        SegmentTask task = SegmentTask.of(DetectTask.builder().minScore(0.4).build());
        try (Predictor<SegmentedDetections> segmenter = Predictor.open(task, Model.read("yolo11n-seg.onnx"))) {
            for (SegmentedDetection found :
                    segmenter.predict(Files.readAllBytes(photo)).detections()) {
                System.out.println(found.label() + " has " + found.polygons().size() + " parts");
            }
        }
    }

    static void classify(Path photo) throws IOException {
        ClassifyTask task = ClassifyTask.builder().top(3).build();
        try (Predictor<Classifications> classifier = Predictor.open(task, Model.read("vit/model.onnx"))) {
            Classification best =
                    classifier.predict(Files.readAllBytes(photo)).classes().get(0);
        }
    }

    static void each(DataStream<Frame> frames) {
        ClassifyTask colour = ClassifyTask.builder().output("color").top(1).build();
        EachTask<Detections, Classifications> task = EachTask.of(
                        DetectTask.builder().build(), "vehicle-attributes.xml", colour)
                .withClasses(List.of("car"));
        DataStream<Prediction<Frame, Attributed<Detections, Classifications>>> found =
                Inference.of("yolov8n.onnx", task).applyTo(frames, Frame::jpeg);
    }

    record ScoreFirst() implements DetectorFamily {
        @Override
        public String name() {
            return "score-first";
        }

        @Override
        public List<Candidate> decode(Map<String, Tensor> outputs, Placement input, double minScore) {
            float[] rows = requireNonNull(outputs.get("rows")).floats();
            List<Candidate> candidates = new ArrayList<>();
            for (int at = 0; at < rows.length; at += 6) {
                Box box = new Box(rows[at + 2], rows[at + 3], rows[at + 4], rows[at + 5]);
                candidates.add(new Candidate((int) rows[at + 1], rows[at], box));
            }
            return candidates;
        }
    }
}
