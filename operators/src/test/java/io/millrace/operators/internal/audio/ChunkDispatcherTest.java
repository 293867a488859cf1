package io.millrace.operators.internal.audio;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.engine.task.audio.AudioTask;
import io.millrace.engine.testing.Models;
import io.millrace.engine.testing.TinyVocoder;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.SoundPiece;
import io.millrace.operators.internal.flink.IdleClock;
import io.millrace.operators.internal.flink.TestClock;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Results are written as {@code id:firstSample+count/END}, and failures as their kinds. */
class ChunkDispatcherTest implements ChunkDispatcher.Decoders, ChunkDispatcher.Store<String> {
    private static final AudioDecoder DECODER = AudioDecoder.open(
            AudioTask.builder().build(), Models.of(TinyVocoder.graph(1), TinyVocoder.METADATA, List.of()));
    private static final AudioChunk TWO_STEPS = AudioChunk.of(TinyVocoder.npy(1, 2));
    private static final AudioChunk OTHER_STEPS = AudioChunk.of(TinyVocoder.npy(3, 4));
    private static final long LARGE_HEAP_BYTES = 1 << 30;
    private static final AudioChunk NOTHING = AudioChunk.of(null);
    private static final AudioChunk NAN = AudioChunk.of(TinyVocoder.npy(Float.NaN));

    private final Map<String, byte[]> states = new HashMap<>();
    private final Map<String, String> latest = new HashMap<>();
    private final Counter repeats = new SimpleCounter();
    private IdleClock clock;
    private UtteranceIndex index;
    private ChunkDispatcher<String> dispatcher;
    private String record = "record";
    private boolean modelIsGone;

    @BeforeEach
    void start() throws IOException {
        restart(100, LARGE_HEAP_BYTES, true);
    }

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
                .containsExactly("a:0+2", "a:2+0/CANCEL", "b:0+2", "bad-sequence", "b:2+4");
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
    void anUtteranceWhoseModelIsGoneEndsAsModelChanged() throws IOException {
        send(TWO_STEPS);
        modelIsGone = true;
        assertThat(send(TWO_STEPS)).containsExactly("model-changed", "null:2+0/ERROR");
    }

    @Test
    void trueRepeatsAreDroppedAndCountedDuringAndAfterTheirUtterance() throws IOException {
        AudioChunk last = numbered("a", 1).withEnd(End.COMPLETE);
        assertThat(send(numbered("a", 0), numbered("a", 0), last, numbered("a", 0), last, TWO_STEPS))
                .containsExactly("a:0+2", "repeat", "a:2+6/COMPLETE", "repeat", "repeat", "null:0+2");
    }

    @Test
    void withoutAnIdAnUtteranceMayBeginAsTheLastOneDid() throws IOException {
        AudioChunk last = numbered(null, 1).withEnd(End.COMPLETE);
        assertThat(send(numbered(null, 0), numbered(null, 0), last, last, numbered(null, 0), last))
                .containsExactly("null:0+2", "repeat", "null:2+6/COMPLETE", "repeat", "null:0+2", "null:2+6/COMPLETE");
    }

    @Test
    void aChunkThatContinuesAnIdleUtteranceFailsAndOnlyADecodedOneIsARepeat() throws IOException {
        send(numbered("a", 0));
        assertThat(waitFor(1200)).containsExactly("a:2+2/IDLE");
        assertThat(send(numbered("a", 0), numbered("a", 1), numbered("a", 2).withEnd(End.COMPLETE)))
                .containsExactly("repeat", "bad-sequence", "bad-sequence");
    }

    @Test
    void aChunkAfterTheEndOrAfterAFailedOneIsNoRepeat() throws IOException {
        assertThat(send(numbered("a", 0).withEnd(End.COMPLETE), numbered("a", 1)))
                .containsExactly("a:0+4/COMPLETE", "bad-sequence");
        AudioChunk bad = NAN.withUtterance("b").withSeq(1).withEnd(End.COMPLETE);
        assertThat(send(numbered("b", 0), bad, bad, numbered("b", 1)))
                .containsExactly("b:0+2", "corrupt", "b:2+0/ERROR", "bad-sequence", "bad-sequence");
    }

    @Test
    void aDifferentChunkWithATakenNumberFailsAlone() throws IOException {
        assertThat(send(numbered("a", 0), OTHER_STEPS.withUtterance("a").withSeq(0), numbered("a", 1)))
                .containsExactly("a:0+2", "bad-sequence", "a:2+4");
    }

    @Test
    void aKeyAndAnIdAreFreeForOtherNumberedChunksAfterTheEnd() throws IOException {
        for (String id : new String[] {null, "a"}) {
            AudioChunk last = numbered(id, 1).withEnd(End.COMPLETE);
            assertThat(send(numbered(id, 0), last, OTHER_STEPS.withUtterance(id).withSeq(0), last))
                    .containsExactly(id + ":0+2", id + ":2+6/COMPLETE", id + ":0+2", id + ":2+6/COMPLETE");
        }
    }

    @Test
    void aFailedUtteranceEndsThoughItsEndIsLikeTheLastOnes() throws IOException {
        AudioChunk last = numbered(null, 2).withEnd(End.COMPLETE);
        send(numbered(null, 0), numbered(null, 1), last, numbered(null, 0), NAN.withSeq(1));

        assertThat(send(last, numbered(null, 0))).containsExactly("bad-sequence", "null:0+2");
    }

    @Test
    void aRepeatOfTheLastUtterancesEndLeavesTheNextOneAlone() throws IOException {
        AudioChunk last = numbered(null, 2).withEnd(End.COMPLETE);
        send(numbered(null, 0), numbered(null, 1), last, numbered(null, 0));

        assertThat(send(last, numbered(null, 1))).containsExactly("repeat", "null:2+4");
    }

    @Test
    void aRepeatThatIsTooOldToCompareFailsButTheFirstChunkIsAlwaysKnown() throws IOException {
        int chunks = ChunkHistory.MAX_FINGERPRINTS + 1;
        for (int seq = 0; seq < chunks; seq++) {
            send(numbered("a", seq));
        }
        assertThat(send(numbered("a", 0), numbered("a", 1), numbered("a", 2), numbered("a", chunks - 1)))
                .containsExactly("repeat", "bad-sequence", "repeat", "repeat");
    }

    @Test
    void anEndedUtteranceIsForgottenAfterTheIdleTimeout() throws IOException {
        send(numbered("a", 0).withEnd(End.COMPLETE));
        waitFor(1000);
        assertThat(states).hasSize(1);
        waitFor(200);
        assertThat(states).isEmpty();
        assertThat(send(numbered("a", 0))).containsExactly("a:0+2");
    }

    @Test
    void aFailedUtteranceIsForgottenOnlyAfterSilence() throws IOException {
        assertThat(send(NOTHING)).containsExactly("empty", "null:0+0/ERROR");
        waitFor(1000);
        assertThat(send(TWO_STEPS)).containsExactly("bad-sequence");
        waitFor(1000);
        assertThat(send(TWO_STEPS)).containsExactly("bad-sequence");
        assertThat(waitFor(1200)).isEmpty();
        assertThat(send(TWO_STEPS)).containsExactly("null:0+2");
    }

    @Test
    void theIdleTimeoutStartsAgainAtARestore() throws IOException {
        send(TWO_STEPS);
        waitFor(1000);
        restart(100, LARGE_HEAP_BYTES, true);
        assertThat(index.openCount()).isOne();
        assertThat(waitFor(1000)).isEmpty();
        assertThat(waitFor(200)).containsExactly("null:2+2/IDLE");
    }

    @Test
    void anUtterancePastTheLimitIsRefusedAndTheOpenOnesGoOn() throws IOException {
        restart(2, LARGE_HEAP_BYTES, true);
        sendTo("first", TWO_STEPS);
        sendTo("second", TWO_STEPS);

        assertThat(sendTo("third", TWO_STEPS, TWO_STEPS))
                .containsExactly("too-large", "null:0+0/ERROR", "bad-sequence");
        assertThat(sendTo("whole", TWO_STEPS.withEnd(End.COMPLETE))).containsExactly("null:0+4/COMPLETE");
        assertThat(sendTo("first", TWO_STEPS.withEnd(End.COMPLETE))).containsExactly("null:2+6/COMPLETE");
        assertThat(sendTo("fourth", TWO_STEPS)).containsExactly("null:0+2");
    }

    @Test
    void endedAndFailedUtterancesPastTheLimitAreForgottenOldestFirst() throws IOException {
        restart(3, LARGE_HEAP_BYTES, true);
        sendTo("open", TWO_STEPS);
        for (int i = 0; i < 10; i++) {
            sendTo("failed-" + i, NAN);
            assertThat(sendTo("ended-" + i, TWO_STEPS.withEnd(End.COMPLETE))).containsExactly("null:0+4/COMPLETE");
        }
        assertThat(states).containsOnlyKeys("open", "ended-8", "failed-9", "ended-9");
    }

    @Test
    void openUtterancesStayWithinTheirShareOfTheHeap() throws IOException {
        restart(100, 1_200_000, true);
        record = "x".repeat(90_000);
        for (String key : List.of("first", "second", "third")) {
            assertThat(sendTo(key, TWO_STEPS)).containsExactly("null:0+2");
        }
        assertThat(sendTo("fourth", TWO_STEPS)).startsWith("too-large");
        assertThat(sendTo("first", TWO_STEPS)).containsExactly("null:2+4");

        record = "x".repeat(250_000);
        assertThat(sendTo("first", TWO_STEPS)).containsExactly("too-large", "null:6+0/ERROR");
        assertThat(latest).containsOnlyKeys("second", "third");

        restart(100, 1_200_000, false);
        assertThat(sendTo("off the heap", TWO_STEPS)).containsExactly("null:0+2");
    }

    @Test
    void longKeysAndIdsCountTowardsTheHeap() throws IOException {
        restart(100, 1_200_000, true);
        String name = "x".repeat(200_000);
        assertThat(sendTo(name, TWO_STEPS)).startsWith("too-large");
        assertThat(send(numbered(name, 0))).startsWith("too-large");
        assertThat(states).isEmpty();
    }

    /** The state goes through its serializer on every access, as it does on RocksDB. */
    @Override
    public AudioKeyState state(String key) throws IOException {
        return states.containsKey(key)
                ? new LineSerializer().deserialize(new DataInputDeserializer(states.get(key)))
                : null;
    }

    @Override
    public void putState(String key, AudioKeyState state) throws IOException {
        states.remove(key);
        if (state != null) {
            DataOutputSerializer out = new DataOutputSerializer(64);
            new LineSerializer().serialize(state, out);
            states.put(key, out.getCopyOfBuffer());
        }
    }

    @Override
    public String latest(String key) {
        return latest.get(key);
    }

    @Override
    public void putLatest(String key, String record) {
        latest.compute(key, (same, earlier) -> record);
    }

    @Override
    public long sizeBytes(String record) {
        return record.length();
    }

    private static AudioChunk numbered(String id, long seq) {
        return TWO_STEPS.withUtterance(id).withSeq(seq);
    }

    private void restart(int maxUtterances, long heapBytes, boolean stateOnHeap) throws IOException {
        clock = new IdleClock(Duration.ofSeconds(1));
        index = new UtteranceIndex(maxUtterances, heapBytes, stateOnHeap);
        dispatcher = new ChunkDispatcher<>(this, index, clock, new UnregisteredMetricsGroup() {
            @Override
            public Counter counter(String name) {
                return name.equals("numRepeatedChunks") ? repeats : super.counter(name);
            }
        });
        for (String key : states.keySet()) {
            dispatcher.restore(key);
        }
    }

    private List<String> send(AudioChunk... chunks) throws IOException {
        return sendTo("call", chunks);
    }

    private List<String> sendTo(String key, AudioChunk... chunks) throws IOException {
        List<String> results = new ArrayList<>();
        for (AudioChunk chunk : chunks) {
            long repeatsBefore = repeats.getCount();
            ChunkDispatcher.Request<String> request = new ChunkDispatcher.Request<>(key, record, chunk, 0);
            dispatcher.dispatch(List.of(request), this);
            results.addAll(texts(request));
            if (repeats.getCount() > repeatsBefore) {
                results.add("repeat");
            }
        }
        return results;
    }

    private List<String> waitFor(long ms) throws IOException {
        TestClock.advance(clock, ms);
        List<String> results = new ArrayList<>();
        while (index.idleKey(clock.cutoffMs()).isPresent()) {
            dispatcher
                    .expire(index.idleKey(clock.cutoffMs()).get(), this)
                    .ifPresent(ended -> results.addAll(texts(ended)));
        }
        return results;
    }

    private static List<String> texts(ChunkDispatcher.Request<String> request) {
        return request.results().stream()
                .map(result -> result.failed() ? result.failure().kind().label() : text(result.answer()))
                .toList();
    }

    private static String text(SoundPiece piece) {
        return piece.utterance() + ":" + piece.firstSample() + "+" + piece.samples().length
                + (piece.end() == null ? "" : "/" + piece.end());
    }
}
