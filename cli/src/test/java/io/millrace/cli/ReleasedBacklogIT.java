package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.testing.TinyVocoder;
import io.millrace.local.KafkaAndFlink;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * An audio job of the first release, killed at parallelism 2 after an unaligned checkpoint that holds hundreds of queued
 * chunks. Each of its calls had sent 500 chunks of one step. The files are never changed or made again.
 */
@Timeout(300)
class ReleasedBacklogIT {
    private static final ReleasedState KILLED = new ReleasedState(Path.of("src/test/resources/released/1/backlog"));
    private static final int CALLS = 4;
    private static final int CHUNKS = 500;

    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink().withKafka(KILLED.broker());

    @Test
    void runDecodesTheQueuedChunks(@TempDir Path folder) throws Exception {
        Process run = KILLED.run(folder, "audio.yaml", "audio-latents-sound", LOCAL.bootstrapServers());
        try {
            ReleasedState.awaitResumed(run, folder);

            expectWholeCalls();
        } finally {
            run.destroyForcibly().onExit().join();
        }
    }

    private static void expectWholeCalls() {
        for (int call = 0; call < CALLS; call++) {
            ProducerRecord<byte[], byte[]> end =
                    new ProducerRecord<>("latents", call % 2, ("call-" + call).getBytes(UTF_8), null);
            end.headers().add("millrace.audio.end", "true".getBytes(UTF_8));
            LOCAL.send(end);
        }
        List<ConsumerRecord<byte[], byte[]>> pieces = LOCAL.await("sound", all -> ReleasedState.haveEnded(all, CALLS));
        for (int call = 0; call < CALLS; call++) {
            float[] steps = new float[CHUNKS];
            for (int t = 0; t < CHUNKS; t++) {
                steps[t] = (1 + (37 * t + call) % 63) / 64f;
            }
            assertThat(ReleasedState.sound(pieces, "call-" + call))
                    .hasSize(2 * CHUNKS)
                    .containsExactly(TinyVocoder.sound(1, steps));
        }
    }
}
