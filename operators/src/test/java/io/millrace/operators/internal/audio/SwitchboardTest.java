package io.millrace.operators.internal.audio;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.TinyVocoder;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.SoundPiece;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Results are written as {@code id:firstSample+count/END}, and failures as their kinds. */
class SwitchboardTest implements Switchboard.Decoders {
    private static final AudioDecoder DECODER = AudioDecoder.open(
            AudioTask.builder().build(), Models.of(TinyVocoder.graph(1), TinyVocoder.METADATA, List.of()));
    private static final AudioChunk TWO_STEPS = AudioChunk.of(TinyVocoder.npy(1, 2));
    private static final AudioChunk NOTHING = AudioChunk.of(null);
    private static final AudioChunk NAN = AudioChunk.of(TinyVocoder.npy(Float.NaN));

    private Line line = new Line(0, null, Map.of());
    private long nowMs;
    private boolean modelIsGone;

    @AfterAll
    static void close() {
        DECODER.close();
    }

    @Override
    public Utterance begin(String id) {
        return Utterance.begin(id, 0, DECODER);
    }

    @Override
    public Optional<AudioDecoder> of(Utterance utterance) {
        return modelIsGone ? Optional.empty() : Optional.of(DECODER);
    }

    @Test
    void anEndFlushesTheTailAndFreesTheKey() throws IOException {
        assertThat(send(TWO_STEPS, TWO_STEPS, NOTHING.withEnd(End.COMPLETE), TWO_STEPS.withEnd(End.COMPLETE)))
                .containsExactly("null:0+2", "null:2+4", "null:6+2/COMPLETE", "null:0+4/COMPLETE");
    }

    @Test
    void aCancelDropsTheTail() throws IOException {
        assertThat(send(TWO_STEPS, NOTHING.withEnd(End.CANCEL), TWO_STEPS.withEnd(End.CANCEL)))
                .containsExactly("null:0+2", "null:2+0/CANCEL", "null:0+2/CANCEL");
    }

    @Test
    void aChunkThatFinishesNoSampleGivesNothing() throws IOException {
        assertThat(send(AudioChunk.of(TinyVocoder.npy(1)))).isEmpty();
    }

    @Test
    void aNewIdCancelsTheOpenUtterance() throws IOException {
        assertThat(send(numbered("a", 0), numbered("b", 0), numbered("a", 1), numbered("b", 1)))
                .containsExactly("a:0+2", "a:2+0/CANCEL", "b:0+2", "repeat", "b:2+4");
    }

    @Test
    void repeatsAreDroppedDuringAndAfterTheirUtterance() throws IOException {
        AudioChunk last = numbered(null, 1).withEnd(End.COMPLETE);
        assertThat(send(numbered(null, 0), numbered(null, 0), last, numbered(null, 0), last, TWO_STEPS))
                .containsExactly("null:0+2", "repeat", "null:2+6/COMPLETE", "repeat", "repeat", "null:0+2");
    }

    @Test
    void anEndedIdIsForgottenAfterTheIdleTimeout() throws IOException {
        nowMs = 5;
        send(numbered("a", 0).withEnd(End.COMPLETE));
        assertThat(line.expire(4)).isFalse();
        assertThat(send(numbered("a", 0))).containsExactly("repeat");
        assertThat(line.expire(5)).isFalse();
        assertThat(line.oldestMs()).isEmpty();
        assertThat(send(numbered("a", 0))).containsExactly("a:0+2");
    }

    @Test
    void aGapEndsTheUtteranceOnceAndItsLaterChunksAreRefused() throws IOException {
        assertThat(send(numbered("a", 0), numbered("a", 2), numbered("a", 1), numbered("a", 3), numbered("b", 0)))
                .containsExactly("a:0+2", "bad-sequence", "a:2+0/ERROR", "bad-sequence", "bad-sequence", "b:0+2");
    }

    @Test
    void anUtteranceCannotBeginInTheMiddle() throws IOException {
        assertThat(send(numbered("a", 4))).containsExactly("bad-sequence", "a:0+0/ERROR");
    }

    @Test
    void aFailedUtteranceLastsUntilItsEnd() throws IOException {
        assertThat(send(NAN, TWO_STEPS, NOTHING.withEnd(End.COMPLETE), TWO_STEPS))
                .containsExactly("corrupt", "null:0+0/ERROR", "bad-sequence", "bad-sequence", "null:0+2");
    }

    @Test
    void aPickledArrayEndsItsUtterance() throws IOException {
        byte[] objects = new String(TinyVocoder.npy(1, 2), StandardCharsets.ISO_8859_1)
                .replace("'<f4'", "'|O' ")
                .getBytes(StandardCharsets.ISO_8859_1);
        assertThat(send(TWO_STEPS, AudioChunk.of(objects)))
                .containsExactly("null:0+2", "unsupported-format", "null:2+0/ERROR");
    }

    @Test
    void piecesAreEqualByTheirSamples() {
        SoundPiece piece = new SoundPiece(new float[] {1}, 8000, 0, "a", null);
        assertThat(piece)
                .isEqualTo(new SoundPiece(new float[] {1}, 8000, 0, "a", null))
                .hasSameHashCodeAs(new SoundPiece(new float[] {1}, 8000, 0, "a", null))
                .isNotEqualTo(new SoundPiece(new float[] {2}, 8000, 0, "a", null));
    }

    @Test
    void aLastChunkThatFailsStillFreesTheKey() throws IOException {
        assertThat(send(NAN.withEnd(End.COMPLETE), TWO_STEPS)).containsExactly("corrupt", "null:0+0/ERROR", "null:0+2");
    }

    @Test
    void aFailedUtteranceIsForgottenOnlyAfterSilence() throws IOException {
        assertThat(send(NOTHING)).containsExactly("empty", "null:0+0/ERROR");
        nowMs = 10;
        send(TWO_STEPS);
        assertThat(line.expire(9)).isFalse();
        assertThat(line.oldestMs()).hasValue(10);
        assertThat(line.expire(10)).isFalse();
        assertThat(send(numbered(null, 0))).containsExactly("null:0+2");
    }

    @Test
    void anUtteranceIsIdleOnlyByTheClockOfThisRun() throws IOException {
        nowMs = 1000;
        send(TWO_STEPS);
        assertThat(line.expire(999)).isFalse();
        line.useClock(7);
        assertThat(line.expire(-1)).isFalse();
        assertThat(line.expire(0)).isTrue();
    }

    @Test
    void anUtteranceWhoseModelIsGoneEndsAsModelChanged() throws IOException {
        send(TWO_STEPS);
        modelIsGone = true;
        assertThat(send(TWO_STEPS)).containsExactly("model-changed", "null:2+0/ERROR");
    }

    private static AudioChunk numbered(String id, long seq) {
        return TWO_STEPS.withUtterance(id).withSeq(seq);
    }

    /** The line goes through its serializer after every chunk, as it does on RocksDB. */
    private List<String> send(AudioChunk... chunks) throws IOException {
        List<String> results = new ArrayList<>();
        for (AudioChunk chunk : chunks) {
            if (line.isRepeat(chunk)) {
                results.add("repeat");
                continue;
            }
            Switchboard.Call<String> call =
                    new Switchboard.Call<>("record", chunk, line, "previous", new ArrayList<>());
            new Switchboard<String>(this, outcome -> {}, nowMs).handle(List.of(call));
            call.results()
                    .forEach(result -> results.add(
                            result.failed() ? result.failure().kind().label() : text(result.answer())));
            DataOutputSerializer out = new DataOutputSerializer(64);
            new LineSerializer().serialize(line, out);
            line = new LineSerializer().deserialize(new DataInputDeserializer(out.getCopyOfBuffer()));
        }
        return results;
    }

    private static String text(SoundPiece piece) {
        return piece.utterance() + ":" + piece.firstSample() + "+" + piece.samples().length
                + (piece.end() == null ? "" : "/" + piece.end());
    }
}
