package io.millrace.cli;

import static io.millrace.cli.ReleasedState.FROM_THE_START;
import static io.millrace.cli.ReleasedState.sound;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.demo.Scene;
import io.millrace.engine.task.TensorTask;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.TinyVocoder;
import io.millrace.local.KafkaAndFlink;
import io.millrace.local.internal.ProcessCluster;
import io.millrace.operators.Inference;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * State as the first release wrote it, with the data of the broker that its jobs ran against. It is never changed or
 * made again. The jobs ran with exactly-once at parallelism 2, and each savepoint holds a transaction.
 */
@Timeout(300)
class ReleasedStateIT {
    private static final ReleasedState FIRST = new ReleasedState(Path.of("src/test/resources/released/1/state"));

    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink().withKafka(FIRST.broker());

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void killRuns() {
        started.forEach(process -> process.destroyForcibly().onExit().join());
    }

    /** Each key had sent two chunks of three steps, and {@code ended} had ended with its second. */
    @Test
    void runGoesOnWithTheUtterancesOfAnAudioJobThatWasStopped() throws Exception {
        sendChunk(0, "ended", 2, 0, "utterance=first", "seq=0");
        for (int chunk = 2; chunk < 4; chunk++) {
            sendChunk(0, "numbered", 0, chunk, "utterance=first", "seq=" + chunk, "end=" + (chunk == 3));
            sendChunk(1, "plain", 1, chunk, "end=" + (chunk == 3));
        }
        sendChunk(0, "ended", 3, 0, "utterance=second", "seq=0", "end=true");

        run("audio.yaml", "audio-latents-sound");

        List<ConsumerRecord<byte[], byte[]>> pieces = LOCAL.await("sound", all -> ReleasedState.haveEnded(all, 4));
        assertThat(sound(pieces, "numbered")).containsExactly(whole(0, 12));
        assertThat(sound(pieces, "plain")).containsExactly(whole(1, 12));
        // The repeat of an ended utterance's chunk gave no sound.
        assertThat(sound(pieces, "ended"))
                .containsExactly(FloatBuffer.allocate(18)
                        .put(whole(2, 6))
                        .put(whole(3, 3))
                        .array());
        assertThat(LOCAL.await("latents.dead", 0)).isEmpty();
    }

    @Test
    void runGoesOnFromTheCheckpointOfAPictureJobThatWasKilled() throws Exception {
        run("killed.yaml", "detect-stills-seen");

        expectEachPictureOnce("stills", "seen");
    }

    /** The job jar has the connector under other names than the release's had. */
    @Test
    void theJobJarGoesOnFromAPictureJobsSavepointOnAClusterThatServesSql() throws Exception {
        List<Path> lib = List.of(Path.of("../jobs/target/flink-sql-connector-kafka.jar"));
        try (ProcessCluster cluster = new ProcessCluster(folder, Map.of(), lib, Map.of())) {
            cluster.startJobManager();
            cluster.startTaskManager();
            ProcessCluster.Run submitted = cluster.flink(
                    "run",
                    "-d",
                    "-s",
                    FIRST.resolve("detect-savepoint").toUri().toString(),
                    "../jobs/target/millrace-jobs.jar",
                    FIRST.resolve("detect.yaml").toString(),
                    "--set=kafka.bootstrap-servers=" + LOCAL.bootstrapServers(),
                    "--set=" + FROM_THE_START,
                    "--set=kafka.properties.default.api.timeout.ms=120000",
                    "--set=flink.parallelism.default=1");
            assertThat(submitted.exitCode()).as(submitted.output()).isZero();

            expectEachPictureOnce("frames", "found");
        }
    }

    @Test
    void tensorsInAUsersStateAreTheSame() throws Exception {
        // A user's job gets the type of tensors by having one of our operators.
        Inference.of(FIRST.resolve("vocoder.onnx").toString(), new TensorTask())
                .applyTo(LOCAL.environment().fromData(new byte[0], new byte[0]), bytes -> bytes);
        StreamExecutionEnvironment env = LOCAL.environment();
        env.configure(Configuration.fromMap(Map.of(
                "pipeline.generic-types", "false",
                "execution.state-recovery.ignore-unclaimed-state", "true",
                "execution.state-recovery.path",
                        FIRST.resolve("tensor-savepoint").toUri().toString())));

        assertThat(env.fromData(0L, 1L, 2L)
                        .keyBy(key -> key, Types.LONG)
                        .map(new KeptTensor())
                        .uid("kept")
                        .executeAndCollect(3))
                .containsExactlyInAnyOrder(
                        Tensor.of(new float[] {1.5f, -2, 0, 3e-7f, Float.MAX_VALUE, 6}, 2, 3),
                        Tensor.of(new long[] {-1, 1L << 40}, 1, 2, 1),
                        Tensor.zeros(DataType.UINT8, 0, 4));
    }

    private static final class KeptTensor extends RichMapFunction<Long, Tensor> {
        private static final long serialVersionUID = 1L;

        @Override
        public Tensor map(Long key) throws IOException {
            return getRuntimeContext()
                    .getState(new ValueStateDescriptor<>("tensor", Tensor.class))
                    .value();
        }
    }

    private void run(String jobFile, String name) throws IOException, InterruptedException {
        Process run = FIRST.run(folder, jobFile, name, LOCAL.bootstrapServers());
        started.add(run);
        ReleasedState.awaitResumed(run, folder);
    }

    /** The release had answered two pictures in each of the two partitions. */
    private static void expectEachPictureOnce(String input, String output) {
        for (int partition = 0; partition < 2; partition++) {
            LOCAL.send(new ProducerRecord<>(
                    input,
                    partition,
                    ("new-" + partition).getBytes(UTF_8),
                    Scene.draw(partition).jpeg()));
        }
        assertThat(keys(LOCAL.await(output, all -> keys(all).containsAll(List.of("new-0", "new-1")))))
                .containsExactlyInAnyOrder("old-0", "old-1", "old-2", "old-3", "new-0", "new-1");
    }

    private static List<String> keys(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream().map(record -> new String(record.key(), UTF_8)).toList();
    }

    private static void sendChunk(int partition, String key, int seed, int number, String... headers) {
        float[] steps = Arrays.copyOfRange(TinyVocoder.utterance(seed, 12), 3 * number, 3 * number + 3);
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>("latents", partition, key.getBytes(UTF_8), TinyVocoder.npy(steps));
        for (String header : headers) {
            String[] parts = header.split("=", 2);
            record.headers().add("millrace.audio." + parts[0], parts[1].getBytes(UTF_8));
        }
        LOCAL.send(record);
    }

    private static float[] whole(int seed, int steps) {
        return TinyVocoder.sound(1, TinyVocoder.utterance(seed, steps));
    }
}
