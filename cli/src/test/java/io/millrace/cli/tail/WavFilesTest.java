package io.millrace.cli.tail;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.args.OutputNames;
import io.millrace.engine.task.audio.Pcm;
import io.millrace.jobs.internal.format.AudioHeaders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WavFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(Pcm.class)
    void recordsJoinIntoFilesThatTheJdkCanPlayAndRepeatsChangeNothing(Pcm encoding) throws Exception {
        float[] samples = {0.5f, -0.25f, 0.125f, 1, -1};
        WavFiles wavs = new WavFiles(new OutputNames(folder, List.of()));
        for (int[] range : new int[][] {{0, 2}, {2, 4}, {0, 2}, {2, 4}, {4, 5}, {4, 5}, {0, 5}}) {
            ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>(
                    "sound", 0, 0, "../call".getBytes(UTF_8), encoding.encode(samples, range[0], range[1]));
            record.headers()
                    .add(AudioHeaders.ENCODING, encoding.label().getBytes(UTF_8))
                    .add(AudioHeaders.SAMPLE_RATE, "8000".getBytes(UTF_8))
                    .add(AudioHeaders.FIRST_SAMPLE, Integer.toString(range[0]).getBytes(UTF_8));
            if (range[1] == samples.length) {
                record.headers().add(AudioHeaders.END, "true".getBytes(UTF_8));
            }
            wavs.add(record);
        }

        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.toList()).hasSize(2).allSatisfy(file -> {
                try (AudioInputStream wav = AudioSystem.getAudioInputStream(file.toFile())) {
                    assertThat(wav.getFormat().getSampleRate()).isEqualTo(8000);
                    assertThat(wav.getFrameLength()).isEqualTo(samples.length);
                    assertThat(wav.readAllBytes()).isEqualTo(encoding.encode(samples, 0, samples.length));
                }
            });
        }
    }

    @Test
    void aKeyThatIsNotTextNamesItsFileInHexadecimal() throws Exception {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>("sound", 0, 0, new byte[] {-1, 2}, new byte[2]);
        record.headers()
                .add(AudioHeaders.ENCODING, "s16le".getBytes(UTF_8))
                .add(AudioHeaders.SAMPLE_RATE, "8000".getBytes(UTF_8))
                .add(AudioHeaders.FIRST_SAMPLE, "0".getBytes(UTF_8));
        new WavFiles(new OutputNames(folder, List.of())).add(record);
        assertThat(folder.resolve("ff02.wav")).hasSize(46);
    }
}
