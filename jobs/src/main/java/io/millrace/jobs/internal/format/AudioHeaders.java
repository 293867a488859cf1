package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.task.audio.Pcm;
import io.millrace.jobs.internal.kafka.Header;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.SoundPiece;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The headers of audio records, as they are read and written. */
public final class AudioHeaders {
    public static final String END = "millrace.audio.end";
    public static final String UTTERANCE = "millrace.audio.utterance";
    public static final String SEQ = "millrace.audio.seq";
    public static final String SAMPLE_RATE = "millrace.audio.sample-rate";
    public static final String ENCODING = "millrace.audio.encoding";
    public static final String FIRST_SAMPLE = "millrace.audio.first-sample";

    private AudioHeaders() {}

    /** A record as a chunk, which is a failure if one of its headers makes no sense. */
    public static AudioChunk chunk(KafkaRecord record) {
        AudioChunk chunk = AudioChunk.of(record.value())
                .withUtterance(text(record, UTTERANCE).orElse(null));
        String end = text(record, END).orElse("false").strip().toLowerCase(Locale.ROOT);
        chunk = switch (end) {
            case "true" -> chunk.withEnd(End.COMPLETE);
            case "cancel" -> chunk.withEnd(End.CANCEL);
            case "false" -> chunk;
            default -> chunk.withFailure(refusal(END, end, "true or cancel"));
        };
        String seq = text(record, SEQ).map(String::strip).orElse(null);
        if (seq == null) {
            return chunk;
        }
        return seq.matches("[0-9]{1,18}")
                ? chunk.withSeq(Long.parseLong(seq))
                : chunk.withFailure(refusal(SEQ, seq, "a whole number from 0, as text"));
    }

    /** The headers of the part of a piece that begins at an offset into it. Only the last part has its end. */
    public static List<Header> of(SoundPiece piece, Pcm encoding, int offset, boolean lastPart) {
        List<Header> headers = new ArrayList<>(List.of(
                Header.of(SAMPLE_RATE, piece.sampleRate()),
                Header.of(ENCODING, encoding.label()),
                Header.of(FIRST_SAMPLE, piece.firstSample() + offset)));
        if (piece.utterance() != null) {
            headers.add(Header.of(UTTERANCE, piece.utterance()));
        }
        End end = piece.end();
        if (end != null && lastPart) {
            headers.add(Header.of(END, end == End.COMPLETE ? "true" : end.name().toLowerCase(Locale.ROOT)));
        }
        return headers;
    }

    private static Optional<String> text(KafkaRecord record, String name) {
        return record.headers().stream()
                .filter(header -> header.name().equals(name))
                .reduce((earlier, later) -> later)
                .map(Header::value)
                .map(value -> new String(value, UTF_8));
    }

    private static Failure refusal(String header, String value, String expected) {
        return new Failure(
                FailureKind.BAD_SEQUENCE, "the header " + header + " must be " + expected + ", not '" + value + "'");
    }
}
