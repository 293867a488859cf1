package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.watch.Watch;
import io.millrace.engine.Limits;
import io.millrace.engine.image.Drawing;
import io.millrace.engine.image.Picture;
import io.millrace.engine.video.ClipDecoder;
import io.millrace.engine.video.Frame;
import io.millrace.engine.video.Frames;
import io.millrace.engine.video.VideoOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.local.KafkaAndFlink;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Both commands find a result's picture again in the input topic. The job has ended before they start. */
@Timeout(300)
class WatchAndTailIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    @TempDir
    static Path folder;

    private static Path video;

    @BeforeAll
    static void runOnTwoCameras() throws Exception {
        video = job("video", "kafka.format: video", "lines: {middle: [[240, 240], [240, 130]]}");
        Path file = Videos.write(folder.resolve("door.mp4"), 40, 10);
        Millrace.succeed("feed", video, "door=" + file, "yard=" + file);
        runToEnd(video, "video.fps=10");
    }

    /** The job took other frames than its file says, so they have to be searched for. */
    @Test
    void tailDrawsOneCamerasResultsOnTheirOwnFrames() throws IOException {
        Path drawn = folder.resolve("drawn");

        Millrace run = Millrace.succeed("tail", video, "--key", "yard", "--max", 40, "--draw", drawn);

        assertThat(run.lines())
                .hasSize(40)
                .allMatch(line -> line.at("/source/key").asText().equals("yard"));
        assertThat(drawn.toFile().list()).containsExactly("yard.mp4");
        int count = 0;
        try (Frames frames = ClipDecoder.load()
                .open(
                        Files.readAllBytes(drawn.resolve("yard.mp4")),
                        0,
                        VideoOptions.DEFAULT.withFps(1000),
                        Limits.DEFAULT,
                        Duration.ofMinutes(1))) {
            for (Frame frame = frames.next(); frame != null; frame = frames.next(), count++) {
                assertThat(frame.timestampMs()).isEqualTo(100L * count);
                assertThat(middleOf(frame.picture(), 120, WatchAndTailIT::isRed))
                        .isCloseTo(Videos.left(100L * count) + 40, within(5.0));
                assertThat(middleOf(frame.picture(), 120, WatchAndTailIT::isDrawn))
                        .isCloseTo(Videos.left(100L * count) + 40, within(7.0));
            }
        }
        assertThat(count).isEqualTo(40);
    }

    @Test
    void tailFromTheEndDrawsOnlyNewPicturesFromInsideJson() throws Exception {
        Path job = job("json", "kafka.image-field: /image");
        send("old");
        runToEnd(job);
        Path drawn = folder.resolve("pictures");

        CompletableFuture<Millrace> tail = CompletableFuture.supplyAsync(
                () -> Millrace.succeed("tail", job, "--from-end", "--max", 1, "--draw", drawn));
        // The folder is made once the topic's end has been found.
        while (!Files.exists(drawn) && !tail.isDone()) {
            Thread.sleep(50);
        }
        send("../new");
        runToEnd(job);

        assertThat(tail.get().lines())
                .singleElement()
                .matches(line -> line.at("/source/key").asText().equals("../new"));
        assertThat(drawn.toFile().list()).containsExactly("_._new-00000001.jpg");
        Picture picture = Picture.decode(Files.readAllBytes(drawn.resolve("_._new-00000001.jpg")), Limits.DEFAULT);
        assertThat(middleOf(picture, 120, WatchAndTailIT::isDrawn)).isCloseTo(Videos.left(0) + 40, within(7.0));
    }

    @Test
    void watchSendsAFrameWithItsOwnResultAndTheCountsButNoSecret() throws Exception {
        Job job = Job.read(
                video,
                List.of("kafka.properties.ssl.key.password=s3cret", "model=https://models.example/m.onnx?sig=s3cret"));

        List<JsonNode> frames = read(job, message -> message.has("jpeg"));
        List<JsonNode> states = read(job, message -> message.at("/live/events").size() == 2);

        JsonNode frame = frames.get(frames.size() - 1);
        Picture picture =
                Picture.decode(Base64.getDecoder().decode(frame.path("jpeg").asText()), Limits.DEFAULT);
        JsonNode box = frame.at("/result/detections/0/box");
        assertThat(picture.width()).isEqualTo(240);
        assertThat(2 * middleOf(picture, 60, WatchAndTailIT::isRed))
                .isCloseTo((box.get(0).asDouble() + box.get(2).asDouble()) / 2, within(6.0));
        JsonNode live = states.get(states.size() - 1).path("live");
        assertThat(live.at("/cameras/0/counts/0/in").asInt()).isOne();
        assertThat(live.path("lag").asLong(-1)).isZero();
        assertThat(frames.toString() + states).doesNotContain("s3cret");
    }

    @Test
    void watchMakesNoTopicAndNoGroup() throws Exception {
        read(Job.read(job("unborn"), List.of()), message -> message.at("/live/loaded")
                .asBoolean());

        try (Admin admin = Admin.create(Map.of("bootstrap.servers", LOCAL.bootstrapServers()))) {
            assertThat(admin.listTopics().names().get()).isNotEmpty().noneMatch(name -> name.contains("unborn"));
            assertThat(admin.listGroups().all().get()).isNotEmpty().allMatch(group -> group.groupId()
                    .matches("millrace-(video|json)"));
        }
    }

    @Test
    void watchFindsTheOffsetsOfAJobWhoseFirstInputHasChanged() throws Exception {
        Job job = Job.read(video, List.of("name=", "kafka.input=[newer, video]"));
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", LOCAL.bootstrapServers()))) {
            String former = job.with("kafka.input=video").kafka().groupId();
            Map<TopicPartition, OffsetAndMetadata> ends = admin.listConsumerGroupOffsets("millrace-video")
                    .partitionsToOffsetAndMetadata()
                    .get();
            admin.alterConsumerGroupOffsets(former, ends).all().get();

            List<JsonNode> states = read(job, message -> message.has("live"));

            admin.deleteConsumerGroups(List.of(former)).all().get();
            assertThat(states.get(states.size() - 1).at("/live/lag").asLong(-1)).isZero();
        }
    }

    /** The stream's messages, up to the first that passes the test. */
    private static List<JsonNode> read(Job job, Predicate<JsonNode> isLast) throws IOException {
        List<JsonNode> messages = new ArrayList<>();
        try (Watch watch = new Watch(job, 0);
                BufferedReader stream = new BufferedReader(new InputStreamReader(
                        watch.address().resolve("live?width=240").toURL().openStream(), UTF_8))) {
            while (!Thread.currentThread().isInterrupted()
                    && (messages.isEmpty() || !isLast.test(messages.get(messages.size() - 1)))) {
                String line = stream.readLine();
                if (line.startsWith("data: ")) {
                    messages.add(Millrace.parse(line.substring("data: ".length())));
                }
            }
        }
        return messages;
    }

    private static Path job(String name, String... more) throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "name: " + name,
                "task: detect",
                "model: builtin:shapes",
                "kafka.bootstrap-servers: " + LOCAL.bootstrapServers(),
                "kafka.input: " + name,
                "kafka.output: " + name + "-results"));
        lines.addAll(List.of(more));
        return Files.write(folder.resolve(name + ".yaml"), lines);
    }

    private static void runToEnd(Path file, String... pairs) throws Exception {
        Job job = Job.read(file, List.of(pairs)).with("kafka.bounded-mode=latest-offset");
        StreamExecutionEnvironment env = LOCAL.environment();
        job.define(env, warning -> {});
        env.execute();
        job.kafka().awaitRelease();
    }

    private static void send(String key) {
        String image = Base64.getEncoder().encodeToString(new Drawing(Videos.frame(0)).toPng());
        LOCAL.send(new ProducerRecord<>(
                "json", 0, key.getBytes(UTF_8), ("{\"image\": \"" + image + "\"}").getBytes(UTF_8)));
    }

    /** Halfway between a row's first and last pixel of some colour. */
    private static double middleOf(Picture picture, int y, Predicate<Integer> colour) {
        int[] columns = IntStream.range(0, picture.width())
                .filter(x -> colour.test(picture.rgb(x, y)))
                .toArray();
        assertThat(columns).isNotEmpty();
        return (columns[0] + columns[columns.length - 1]) / 2.0;
    }

    private static boolean isRed(int rgb) {
        return (rgb >> 16) > 190 && (rgb >> 8 & 0xff) < 60;
    }

    /** The outline is light red. Compression blurs its hue, so this takes what is brighter than the square, and reddish. */
    private static boolean isDrawn(int rgb) {
        int green = rgb >> 8 & 0xff;
        return (rgb >> 16) > green + 40 && 0.3 * (rgb >> 16) + 0.7 * green > 120;
    }
}
