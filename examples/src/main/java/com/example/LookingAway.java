package com.example;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.task.pose.Faces;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.jobs.KafkaInput;
import io.millrace.jobs.KafkaJob;
import io.millrace.jobs.KafkaOutput;
import io.millrace.operators.Inference;
import io.millrace.operators.Split;
import java.io.IOException;
import java.time.Instant;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Alerts once whenever a driver has looked away from the road for two seconds. */
public final class LookingAway {
    private static final double MAX_DEGREES = 30;
    private static final long PATIENCE_MS = 2000;

    /** Whether the driver was looking away in one frame. A driver whose face is not seen is. */
    public record Glance(String camera, boolean away) {}

    private LookingAway() {}

    /** Takes the brokers, the input topic, the output topic, the pose model and the face detector. */
    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        HeadPoseTask driver = HeadPoseTask.builder()
                .detector(args[4])
                .select(HeadPoseTask.Select.LARGEST)
                .build();
        KafkaJob kafka = Cameras.kafka("looking-away", args[0], args[1], args[2]);
        kafka.write(alerts(kafka.read(env), Inference.of(args[3], driver)));
        env.execute("looking-away");
    }

    static DataStream<KafkaOutput> alerts(DataStream<KafkaInput> frames, Inference<Faces> pose) {
        Split<KafkaInput, Faces> poses = Split.of(pose.applyTo(frames, KafkaInput::value));
        return poses.answers()
                .map(seen -> new Glance(seen.record().keyText(), isAway(requireNonNull(seen.answer()))))
                .keyBy(Glance::camera)
                .process(new Alarm())
                .union(poses.failures().map(KafkaOutput::of));
    }

    private static boolean isAway(Faces found) {
        return found.faces().stream()
                .allMatch(face -> Math.max(Math.abs(face.yaw()), Math.abs(face.pitch())) > MAX_DEGREES);
    }

    /** A camera's frames are in order, since they share a partition. */
    private static final class Alarm extends KeyedProcessFunction<String, Glance, KafkaOutput> {
        private static final long serialVersionUID = 1L;
        private static final long ALERTED = Long.MAX_VALUE;

        private transient ValueState<Long> awaySinceMs;

        @Override
        public void open(OpenContext context) {
            awaySinceMs = getRuntimeContext().getState(new ValueStateDescriptor<>("away-since", Types.LONG));
        }

        @Override
        public void processElement(Glance glance, Context context, Collector<KafkaOutput> out) throws IOException {
            Long sinceMs = awaySinceMs.value();
            if (!glance.away()) {
                awaySinceMs.clear();
            } else if (sinceMs == null) {
                awaySinceMs.update(context.timestamp());
            } else if (context.timestamp() - sinceMs >= PATIENCE_MS) {
                String alert = glance.camera() + " has looked away since " + Instant.ofEpochMilli(sinceMs);
                out.collect(KafkaOutput.text(glance.camera(), alert, context.timestamp()));
                awaySinceMs.update(ALERTED);
            }
        }
    }
}
