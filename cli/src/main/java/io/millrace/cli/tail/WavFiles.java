package io.millrace.cli.tail;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.cli.args.OutputNames;
import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.task.audio.Pcm;
import io.millrace.jobs.internal.format.AudioHeaders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Joins an audio job's records into one WAV file for each utterance. A file plays at any time while it grows. */
public final class WavFiles {
    private static final int HEADER_BYTES = 44;
    private static final short INTEGER_FORMAT = 1;
    private static final short FLOAT_FORMAT = 3;

    /** A finished file. {@code end} is the header of its last record. */
    public record Ended(Path file, double seconds, String end) {
        @Override
        public String toString() {
            return String.format(Locale.ROOT, "%s: %.2f s", file, seconds)
                    + (end.equals("true") ? "" : ", ended as " + end);
        }
    }

    private record Id(ByteBuffer key, Optional<String> utterance) {}

    private final OutputNames names;
    private final Map<Id, Path> open = new HashMap<>();

    public WavFiles(OutputNames names) {
        this.names = names;
    }

    /** Writes a record's samples where they belong, so that one which comes twice changes nothing. */
    public Optional<Ended> add(ConsumerRecord<byte[], byte[]> record) throws IOException {
        Pcm encoding = Pcm.valueOf(header(record, AudioHeaders.ENCODING).toUpperCase(Locale.ROOT));
        int sampleRate = Integer.parseInt(header(record, AudioHeaders.SAMPLE_RATE));
        long firstSample = Long.parseLong(header(record, AudioHeaders.FIRST_SAMPLE));
        Id id = new Id(ByteBuffer.wrap(record.key()), Results.header(record, AudioHeaders.UTTERANCE));
        if (firstSample > 0 && !open.containsKey(id)) {
            return Optional.empty();
        }
        boolean begins = !open.containsKey(id);
        Path file = open.computeIfAbsent(
                id,
                unused -> names.next(
                        Results.key(record).orElseGet(() -> HexFormat.of().formatHex(record.key())), ".wav"));
        long dataBytes;
        try (FileChannel wav = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (begins) {
                wav.truncate(0);
            }
            wav.write(ByteBuffer.wrap(record.value()), HEADER_BYTES + firstSample * encoding.sampleBytes());
            dataBytes = Math.max(0, wav.size() - HEADER_BYTES);
            wav.write(wavHeader(encoding, sampleRate, (int) dataBytes), 0);
        }
        Optional<String> end = Results.header(record, AudioHeaders.END);
        end.ifPresent(how -> open.remove(id));
        return end.map(how -> new Ended(file, (double) dataBytes / encoding.sampleBytes() / sampleRate, how));
    }

    private static ByteBuffer wavHeader(Pcm encoding, int sampleRate, int dataBytes) {
        return ByteBuffer.allocate(HEADER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("RIFF".getBytes(UTF_8))
                .putInt(HEADER_BYTES - 8 + dataBytes)
                .put("WAVEfmt ".getBytes(UTF_8))
                .putInt(16)
                .putShort(encoding == Pcm.F32LE ? FLOAT_FORMAT : INTEGER_FORMAT)
                .putShort((short) 1)
                .putInt(sampleRate)
                .putInt(sampleRate * encoding.sampleBytes())
                .putShort((short) encoding.sampleBytes())
                .putShort((short) (Byte.SIZE * encoding.sampleBytes()))
                .put("data".getBytes(UTF_8))
                .putInt(dataBytes)
                .flip();
    }

    private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
        return Results.header(record, name)
                .orElseThrow(() -> new CommandFailure(
                        record.topic() + " holds a record that is not sound: it has no header " + name));
    }
}
