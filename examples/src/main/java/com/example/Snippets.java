package com.example;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.task.anomaly.Anomaly;
import io.millrace.engine.task.anomaly.AnomalyTask;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.Tensors;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.video.VideoOptions;
import io.millrace.jobs.KafkaInput;
import io.millrace.jobs.KafkaJob;
import io.millrace.jobs.KafkaOutput;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.AudioInference;
import io.millrace.operators.ClipFrame;
import io.millrace.operators.End;
import io.millrace.operators.Inference;
import io.millrace.operators.InputProbe;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Prediction;
import io.millrace.operators.Scope;
import io.millrace.operators.SoundPiece;
import io.millrace.operators.Split;
import io.millrace.operators.Tracking;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.Admin;

/** The manual's shorter pieces of Java, so that the compiler checks them. */
@SuppressWarnings("UnusedVariable") // A snippet ends where the reader takes over.
final class Snippets {
    private Snippets() {}

    static Split<Frame, Detections> detect(DataStream<Frame> frames) {
        DetectTask task = DetectTask.builder().minScore(0.4).build();
        DataStream<Prediction<Frame, Detections>> found =
                Inference.of("yolov8n.onnx", task).applyTo(frames, Frame::jpeg);

        Split<Frame, Detections> split = Split.of(found);
        split.failures()
                .map(bad -> bad.record().camera() + ": " + bad.failure())
                .print();
        return split;
    }

    public record Clip(String camera, long startMs, byte[] bytes) {}

    static DataStream<Prediction<ClipFrame<Clip>, Detections>> frames(DataStream<Clip> clips) {
        DataStream<Prediction<ClipFrame<Clip>, Detections>> found = Inference.of(
                        "yolov8n.onnx", DetectTask.builder().build())
                .applyToClips(clips, Clip::bytes, Clip::startMs, VideoOptions.DEFAULT.withFps(2));
        return found;
    }

    static DataStream<TrackEvent> track(DataStream<Clip> clips) {
        DetectTask people = DetectTask.builder()
                .classes(List.of("person"))
                .minScore(TrackOptions.WEAK_SCORE)
                .build();
        TrackOptions door = TrackOptions.builder()
                .line(Line.of("entrance", 100, 400, 540, 400))
                .build();
        var found = Inference.of("yolov8n.onnx", people).applyToClips(clips, Clip::bytes, Clip::startMs);
        var tracks = Tracking.of(door).applyToClips(found, Clip::camera);
        DataStream<TrackEvent> events = tracks.events();
        return events;
    }

    static DataStream<Prediction<Frame, Faces>> headPose(DataStream<Frame> frames) {
        HeadPoseTask task = HeadPoseTask.builder().detector("ultraface.onnx").build();
        return Inference.of("6drepnet.xml", task).applyTo(frames, Frame::jpeg);
    }

    static DataStream<Prediction<Frame, Anomaly>> anomaly(DataStream<Frame> frames) {
        return Inference.of("cfa/model.onnx", AnomalyTask.builder().build()).applyTo(frames, Frame::jpeg);
    }

    static DataStream<Prediction<Tensor, Tensors>> raw(DataStream<Tensor> tensors) {
        return Inference.of("model.onnx", new TensorTask()).applyTo(tensors, Npy::write);
    }

    static Inference<Detections> settings(DetectTask task) {
        ModelSettings model = ModelSettings.of("s3://models/detector/")
                .withOptions(EngineOptions.DEFAULT.withBatchSize(8).withTimeout(Duration.ofSeconds(5)))
                .withScope(Scope.TASK_MANAGER);
        return Inference.of(model, task);
    }

    static void withoutFlink(Path photo) throws IOException {
        try (Predictor<Detections> detector =
                Predictor.open(DetectTask.builder().build(), Model.read("yolov8n.onnx"))) {
            detector.predict(Files.readAllBytes(photo)).detections().forEach(System.out::println);
        }
    }

    static void findPeople(Path photo) throws IOException {
        DetectTask task =
                DetectTask.builder().minScore(0.4).classes(List.of("person")).build();
        try (Predictor<Detections> detector = Predictor.open(task, Model.read("yolov8n.onnx"))) {
            Detections found = detector.predict(Files.readAllBytes(photo));
        }
    }

    static void findPoses(Path photo) throws IOException {
        HeadPoseTask task =
                HeadPoseTask.builder().detector("version-RFB-320.onnx").build();
        try (Predictor<Faces> poses = Predictor.open(task, Model.read("fsanet.onnx"))) {
            Faces faces = poses.predict(Files.readAllBytes(photo));
        }
    }

    static void findFlaws(DataStream<Frame> frames, byte[] jpeg) throws IOException {
        AnomalyTask task = AnomalyTask.builder().build();

        DataStream<Prediction<Frame, Anomaly>> judged =
                Inference.of("cfa/model.onnx", task).applyTo(frames, Frame::jpeg);

        try (Predictor<Drawing> painter = Predictor.open(task.heatMaps(), Model.read("cfa/model.onnx"))) {
            Files.write(Path.of("heat.png"), painter.predict(jpeg).toPng());
        }
    }

    static void prepare(Model model, Engine engine, byte[] bytes) {
        Preprocessing how = Preprocessing.of(224, 224, Fit.CROP, ChannelOrder.RGB)
                .withImageNetStatistics()
                .forModel(model);
        Picture picture = Picture.decode(bytes, Limits.DEFAULT);
        Preprocessing.Prepared input = how.apply(picture);
        Map<String, Tensor> outputs = engine.run(Map.of("input", input.tensor()));
    }

    static void speak(DataStream<Latents> latents) {
        AudioTask task = AudioTask.builder().sampleRate(44_100).build();
        DataStream<Prediction<Latents, SoundPiece>> sound = AudioInference.of("vocoder.onnx", task)
                .applyTo(latents, Latents::call, l -> AudioChunk.of(l.npy()).withEnd(l.last() ? End.COMPLETE : null))
                .uid("vocoder");
    }

    @SuppressWarnings({"NullAway.Init", "serial"}) // Flink calls open first.
    static final class BrokerProbe extends AbstractRichFunction implements InputProbe {
        private transient Admin admin;

        @Override
        public void open(OpenContext context) {
            admin = Admin.create(Map.of("bootstrap.servers", "localhost:9092"));
        }

        @Override
        public boolean isCaughtUp() throws Exception {
            return !admin.describeCluster().nodes().get().isEmpty();
        }

        @Override
        public void close() {
            admin.close(Duration.ZERO);
        }
    }

    record Latents(String call, byte[] npy, boolean last) {}

    static void kafkaToKafka(StreamExecutionEnvironment env) {
        KafkaJob kafka = KafkaJob.builder("doors")
                .bootstrapServers("localhost:9092")
                .input("frames")
                .output("detections")
                .build();
        var found =
                Inference.of("yolov8n.onnx", DetectTask.builder().build()).applyTo(kafka.read(env), KafkaInput::value);
        kafka.write(found.map(KafkaOutput::of));
    }
}
