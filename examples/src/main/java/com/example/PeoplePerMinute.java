package com.example;

import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackEvent;
import io.millrace.engine.track.TrackOptions;
import io.millrace.jobs.KafkaInput;
import io.millrace.jobs.KafkaJob;
import io.millrace.jobs.KafkaOutput;
import io.millrace.operators.Inference;
import io.millrace.operators.Tracking;
import io.millrace.operators.Tracks;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.windowing.ProcessWindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;

/** How many people came in through each camera's door, in each minute of event time. */
public final class PeoplePerMinute {
    /** Up the middle of a picture of 640 by 480 pixels, so that in is to the right. */
    private static final Line DOOR = Line.of("door", 320, 480, 320, 0);

    /** How many came in. */
    public record Count(String camera, int people) {}

    private PeoplePerMinute() {}

    /** Takes the brokers, the input topic, the output topic, the model, and the class to count if not people. */
    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        KafkaJob kafka = Cameras.kafka("people-per-minute", args[0], args[1], args[2]);
        kafka.write(count(kafka.read(env, Cameras.WATERMARKS), args[3], args.length > 4 ? args[4] : "person"));
        env.execute("people-per-minute");
    }

    static DataStream<KafkaOutput> count(DataStream<KafkaInput> frames, String model, String label) {
        DetectTask people = DetectTask.builder()
                .classes(List.of(label))
                .minScore(TrackOptions.WEAK_SCORE)
                .build();
        var found = Inference.of(model, people).applyTo(frames, KafkaInput::value);
        Tracks<KafkaInput, Detections> tracks = Tracking.of(
                        TrackOptions.builder().line(DOOR).build())
                .applyTo(found, KafkaInput::keyText, KafkaInput::timestamp);

        return tracks.events()
                .filter(event -> event.direction() == TrackEvent.Direction.IN)
                .map(event -> new Count(event.camera(), 1))
                .keyBy(Count::camera)
                .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
                .reduce((one, other) -> new Count(one.camera(), one.people() + other.people()), new Describe())
                .union(tracks.failures().map(KafkaOutput::of));
    }

    private static final class Describe extends ProcessWindowFunction<Count, KafkaOutput, String, TimeWindow> {
        private static final long serialVersionUID = 1L;

        @Override
        public void process(String camera, Context context, Iterable<Count> total, Collector<KafkaOutput> out) {
            TimeWindow minute = context.window();
            String line = camera + " " + Instant.ofEpochMilli(minute.getStart()) + " "
                    + total.iterator().next().people();
            out.collect(KafkaOutput.text(camera, line, minute.maxTimestamp()));
        }
    }
}
