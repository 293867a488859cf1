package io.millrace.jobs.internal.format;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.task.audio.Pcm;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.jobs.internal.kafka.OutputRecord;
import io.millrace.jobs.internal.kafka.ResultSizeLimit;
import io.millrace.operators.Prediction;
import io.millrace.operators.SoundPiece;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.util.Collector;

/** Writes each piece of sound as PCM, in as many records as the output topic's limit calls for. */
public final class PcmEncoder extends RichFlatMapFunction<Prediction<KafkaRecord, SoundPiece>, OutputRecord> {
    private static final long serialVersionUID = 1L;

    /** What every client takes without being told to, with room for headers. */
    private static final int MAX_VALUE_BYTES = 900_000;

    private static final int MIN_VALUE_BYTES = 64;

    /** Each part repeats the key and the headers, so they may be at most this many times the size of its samples. */
    private static final int MAX_OVERHEAD_RATIO = 8;

    private final Pcm encoding;
    private final ResultSizeLimit limit;

    public PcmEncoder(Pcm encoding, ResultSizeLimit limit) {
        this.encoding = encoding;
        this.limit = limit;
    }

    @Override
    public void open(OpenContext context) {
        limit.open();
    }

    @Override
    public void flatMap(Prediction<KafkaRecord, SoundPiece> result, Collector<OutputRecord> out) {
        SoundPiece piece = result.answer();
        if (piece == null) {
            out.collect(OutputRecord.deadLetter(result.record(), requireNonNull(result.failure())));
            return;
        }
        int length = piece.samples().length;
        long spareBytes = Math.min(MAX_VALUE_BYTES, limit.spareBytes(part(result, piece, length, length)));
        // Many tiny parts would flood the topic. The piece is then left whole, and the sink makes it a dead letter.
        long minBytes = Math.max(MIN_VALUE_BYTES, overheadBytes(result.record()) / MAX_OVERHEAD_RATIO);
        int most = spareBytes < minBytes ? length : (int) spareBytes / encoding.sampleBytes();
        int from = 0;
        do {
            int to = Math.min(length, from + most);
            out.collect(part(result, piece, from, to));
            from = to;
        } while (from < length);
    }

    private static long overheadBytes(KafkaRecord record) {
        return (record.key() == null ? 0 : record.key().length)
                + record.headers().stream()
                        .mapToLong(header ->
                                header.name().length() + (header.value() == null ? 0L : header.value().length))
                        .sum();
    }

    private OutputRecord part(Prediction<KafkaRecord, SoundPiece> result, SoundPiece piece, int from, int to) {
        return OutputRecord.result(
                result.record(),
                result.model(),
                "audio/pcm",
                encoding.encode(piece.samples(), from, to),
                AudioHeaders.of(piece, encoding, from, to == piece.samples().length));
    }
}
