package io.millrace.jobs;

import static io.millrace.jobs.testing.Records.headers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.TinyVocoder;
import io.millrace.jobs.internal.format.AudioHeaders;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.jobs.testing.Waiting;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.LocalFlink;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AudioJobIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL =
            new KafkaAndFlink().withFlink(LocalFlink.builder().slots(3));

    private static final int CALLS = 50;
    private static final int CHUNKS = 6;
    private static final int STEPS = 3;

    @TempDir
    Path folder;

    private TestJob job;

    /** One utterance as a reader hears it. */
    private record Heard(String id, String end, List<Float> samples) {
        static Heard of(String id, String end, float... samples) {
            return new Heard(
                    id,
                    end,
                    IntStream.range(0, samples.length).mapToObj(i -> samples[i]).toList());
        }
    }

    @BeforeEach
    void writeTheModel() {
        job = TestJob.of(LOCAL, "audio", TinyVocoder.write(1, folder.resolve("vocoder.onnx")))
                .with(
                        "audio.encoding=f32le",
                        "flink.parallelism.default=2",
                        "flink.execution.checkpointing.interval=300ms",
                        "flink.execution.checkpointing.dir="
                                + folder.resolve("checkpoints").toUri());
    }

    @Test
    void utterancesSurviveAFailoverAndARescale() throws Exception {

        sendChunks(0, 2);
        JobClient first = job.start();
        LOCAL.await(job.output(), 2 * CALLS);
        sendChunks(2, 3);
        LOCAL.flink().miniCluster().terminateTaskManager(0).get();
        LOCAL.flink().miniCluster().startTaskManager();
        sendChunks(3, 4);
        LOCAL.await(job.output(), 4 * (CALLS + 2));
        String savepoint = first.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();

        assertThat(contents(savepoint)).contains("numbered");
        sendChunks(4, CHUNKS);
        job.with(
                        "flink.parallelism.default=3",
                        "flink.state.backend.type=rocksdb",
                        "flink.execution.state-recovery.path=" + savepoint)
                .start();

        Map<String, List<Heard>> heard = heard(LOCAL.await(job.output(), CHUNKS * (CALLS + 2)));
        for (int call = 0; call < CALLS; call++) {
            assertThat(heard.get("call-" + call)).containsExactly(whole(null, call, CHUNKS));
        }
        assertThat(heard.get("numbered")).containsExactly(whole("0", 0, 1), whole("1", 1, 4), whole("2", 2, 1));
        assertThat(heard.get("plain")).containsExactly(whole(null, 0, 1), whole(null, 1, 4), whole(null, 2, 1));
        assertThat(LOCAL.await(job.deadLetters(), 0)).isEmpty();
    }

    @Test
    void theGroupsOffsetsNeverPassChunksThatAreQueuedInFrontOfTheModel() throws Exception {
        int utterances = 10_000;
        Map<String, Object> broker = Map.of("bootstrap.servers", LOCAL.bootstrapServers());
        try (var producer = new KafkaProducer<>(broker, new ByteArraySerializer(), new ByteArraySerializer())) {
            for (int i = 0; i < utterances; i++) {
                var unused = producer.send(chunkRecord("call-" + i % CALLS, chunk(0, 0), "end=true"));
            }
        }
        job.with("engine.batch.size=1").start();

        Waiting.until("the offsets are at the input's end", () -> {
            long passed = passedByTheGroup();
            assertThat((long) LOCAL.await(job.output(), 0).size()).isGreaterThanOrEqualTo(passed);
            return passed == utterances;
        });
    }

    @Test
    void aStopWithASavepointLeavesTheGroupBehindTheLastChunk() throws Exception {
        sendChunks(0, 1);
        JobClient running = job.with(
                        "kafka.delivery-guarantee=at-least-once",
                        "flink.execution.checkpointing.interval=1h",
                        "flink.execution.checkpointing.min-pause=1h")
                .start();
        LOCAL.await(job.output(), CALLS + 2);

        running.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();

        Waiting.until("the offsets are at the input's end", () -> passedByTheGroup() == CALLS + 2);
    }

    @Test
    void badChunksEndOnlyTheirUtteranceAndABoundedInputFlushesTheRest() throws Exception {
        byte[] two = TinyVocoder.npy(1, 2);
        send(null, two);
        send("shape", Npy.write(Tensor.zeros(DataType.FLOAT32, 3, 3)));
        send("gap", two, "seq=0");
        send("gap", two, "seq=2");
        send("gap", two, "seq=3");
        send("header", two, "seq=first");
        send("cancelled", two);
        send("cancelled", null, "end=cancel");
        send("open", two, "seq=0");
        send("open", two, "seq=0");
        List<String> warnings = new ArrayList<>();

        job.with("kafka.bounded-mode=latest-offset").define(warnings).execute();

        assertThat(warnings).anyMatch(warning -> warning.contains("sound waits for the next checkpoint"));
        float[] begun = Arrays.copyOf(TinyVocoder.sound(1, 1, 2), 2);
        assertThat(heard(LOCAL.await(job.output(), 8)))
                .isEqualTo(Map.of(
                        "shape", List.of(Heard.of(null, "error")),
                        "gap", List.of(Heard.of(null, "error", begun)),
                        "header", List.of(Heard.of(null, "error")),
                        "cancelled", List.of(Heard.of(null, "cancel", begun)),
                        "open", List.of(Heard.of(null, "true", TinyVocoder.sound(1, 1, 2)))));
        assertThat(LOCAL.await(job.deadLetters(), 5))
                .extracting(letter ->
                        Records.key(letter) + " " + headers(letter.headers()).get("millrace.error.kind"))
                .containsExactlyInAnyOrder(
                        "null bad-sequence",
                        "shape bad-shape",
                        "gap bad-sequence",
                        "gap bad-sequence",
                        "header bad-sequence");
    }

    @Test
    void anAbandonedUtteranceIsFlushedInRecordsThatFitTheTopicAndLeavesNoState() throws Exception {
        job = job.withTopics(
                        job.input(), LOCAL.newTopic("out", 1, Map.of("max.message.bytes", "20000")), job.deadLetters())
                .with("audio.idle-timeout=500ms", "kafka.delivery-guarantee=at-least-once");
        float[] steps = TinyVocoder.utterance(1, 10_000);
        send("abandoned", TinyVocoder.npy(steps), "utterance=long");
        JobClient running = job.start();

        var records = LOCAL.await(job.output(), all -> all.stream()
                .anyMatch(record -> record.headers().lastHeader(AudioHeaders.END) != null));

        assertThat(records).hasSizeBetween(5, 7);
        assertThat(heard(records).get("abandoned"))
                .containsExactly(Heard.of("long", "idle", TinyVocoder.sound(1, steps)));
        assertThat(headers(records.get(0).headers()))
                .containsEntry(AudioHeaders.SAMPLE_RATE, "8000")
                .containsEntry(AudioHeaders.ENCODING, "f32le");
        Waiting.until("no state names the key", () -> !contents(
                        running.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                                .get())
                .contains("abandoned"));
    }

    @Test
    void chunksThatTheJobCannotReadYetAreNoSilence() throws Exception {
        job = job.with("audio.idle-timeout=2s", "kafka.delivery-guarantee=at-least-once");
        try (KafkaProducer<byte[], byte[]> blocker = new KafkaProducer<>(
                Map.of("bootstrap.servers", LOCAL.bootstrapServers(), "transactional.id", job.input()),
                new ByteArraySerializer(),
                new ByteArraySerializer())) {
            blocker.initTransactions();
            send("live", chunk(0, 0), "seq=0");
            send("abandoned", chunk(1, 0), "seq=0");
            blocker.beginTransaction();
            blocker.send(new ProducerRecord<>(job.input(), "live".getBytes(UTF_8), new byte[0]))
                    .get();
            send("live", chunk(0, 1), "seq=1", "end=true");
            job.start();
            LOCAL.await(job.output(), 2);
            Thread.sleep(5000);
            blocker.abortTransaction();
        }

        Map<String, List<Heard>> heard = heard(LOCAL.await(job.output(), 4));
        assertThat(heard.get("live")).containsExactly(whole(null, 0, 2));
        assertThat(heard.get("abandoned")).extracting(Heard::end).containsExactly("idle");

        send("abandoned", chunk(1, 1), "seq=1");
        assertThat(headers(LOCAL.await(job.deadLetters(), 1).get(0).headers()))
                .containsEntry("millrace.error.kind", "bad-sequence");
    }

    @Test
    void tooManyUtterancesAndHeadersThatCrowdOutTheSoundAreDeadLetters() throws Exception {
        job = job.withTopics(
                        job.input(), LOCAL.newTopic("out", 1, Map.of("max.message.bytes", "20000")), job.deadLetters())
                .with("audio.max-utterances=1", "flink.parallelism.default=1", "kafka.bounded-mode=latest-offset");
        send("first", chunk(0, 0));
        send("second", chunk(1, 0));
        send("third", chunk(2, 0));
        send("crowded", TinyVocoder.npy(new float[10_000]), "end=true", "utterance=" + "x".repeat(18_500));

        job.define(new ArrayList<>()).execute();

        assertThat(LOCAL.await(job.deadLetters(), 3))
                .extracting(letter -> headers(letter.headers()).get("millrace.error.kind"))
                .containsExactly("too-large", "too-large", "too-large");
        assertThat(heard(LOCAL.await(job.output(), 4)).values())
                .extracting(utterances -> utterances.get(0).end())
                .containsExactlyInAnyOrder("true", "error", "error");
    }

    private long passedByTheGroup() {
        return job.groupOffsets().stream().mapToLong(Long::longValue).sum();
    }

    private static String contents(String savepoint) throws IOException {
        StringBuilder contents = new StringBuilder();
        try (Stream<Path> files = Files.list(Path.of(URI.create(savepoint)))) {
            for (Path file : files.toList()) {
                contents.append(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return contents.toString();
    }

    /** Sends these chunks of every call, and of two keys that have utterances of 1, 4 and 1 chunks. */
    private void sendChunks(int from, int to) {
        for (int chunk = from; chunk < to; chunk++) {
            for (int call = 0; call < CALLS; call++) {
                send("call-" + call, chunk(call, chunk), "end=" + (chunk == CHUNKS - 1));
            }
            int utterance = (chunk + 3) / 4;
            int seq = utterance == 1 ? chunk - 1 : 0;
            String end = "end=" + (utterance != 1 || seq == 3);
            send("numbered", chunk(utterance, seq), end, "utterance=" + utterance, "seq=" + seq);
            send("plain", chunk(utterance, seq), end);
        }
    }

    private static byte[] chunk(int seed, int number) {
        return TinyVocoder.npy(
                Arrays.copyOfRange(TinyVocoder.utterance(seed, CHUNKS * STEPS), number * STEPS, (number + 1) * STEPS));
    }

    private static Heard whole(String id, int seed, int chunks) {
        return Heard.of(id, "true", TinyVocoder.sound(1, TinyVocoder.utterance(seed, chunks * STEPS)));
    }

    private void send(String key, byte[] value, String... headers) {
        LOCAL.send(chunkRecord(key, value, headers));
    }

    private ProducerRecord<byte[], byte[]> chunkRecord(String key, byte[] value, String... headers) {
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(job.input(), key == null ? null : key.getBytes(UTF_8), value);
        for (String header : headers) {
            String[] parts = header.split("=", 2);
            record.headers().add("millrace.audio." + parts[0], parts[1].getBytes(UTF_8));
        }
        return record;
    }

    /** Each key's ended utterances. Every record must begin where the one before it stopped. */
    private static Map<String, List<Heard>> heard(List<ConsumerRecord<byte[], byte[]>> records) {
        Map<String, List<Heard>> ended = new HashMap<>();
        Map<String, List<Float>> open = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            String key = Records.key(record);
            Map<String, String> headers = headers(record.headers());
            List<Float> samples = open.computeIfAbsent(key, unused -> new ArrayList<>());
            assertThat(headers).containsEntry(AudioHeaders.FIRST_SAMPLE, String.valueOf(samples.size()));
            for (ByteBuffer pcm = ByteBuffer.wrap(record.value()).order(ByteOrder.LITTLE_ENDIAN);
                    pcm.hasRemaining(); ) {
                samples.add(pcm.getFloat());
            }
            if (headers.containsKey(AudioHeaders.END)) {
                ended.computeIfAbsent(key, unused -> new ArrayList<>())
                        .add(new Heard(
                                headers.get(AudioHeaders.UTTERANCE), headers.get(AudioHeaders.END), open.remove(key)));
            }
        }
        return ended;
    }
}
