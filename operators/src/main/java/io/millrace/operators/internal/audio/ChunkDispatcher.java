package io.millrace.operators.internal.audio;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.Outcome;
import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.operators.AudioChunk;
import io.millrace.operators.End;
import io.millrace.operators.Prediction;
import io.millrace.operators.SoundPiece;
import io.millrace.operators.internal.RecordMetrics;
import io.millrace.operators.internal.flink.IdleClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Applies the sequencing rules and the limits to one chunk per key, and decodes the batch in one run. */
final class ChunkDispatcher<T> {
    /** The versions of the model. */
    interface Decoders {
        /** Begins an utterance on the newest version. */
        Utterance begin(@Nullable String id);

        /** The version that an utterance began on, unless that is gone. */
        Optional<AudioDecoder> of(Utterance utterance);
    }

    /** The keyed state. Putting null clears a value. */
    interface Store<T> {
        @Nullable
        AudioKeyState state(String key) throws IOException;

        void putState(String key, @Nullable AudioKeyState state) throws IOException;

        /** The latest record of the key's open utterance. */
        T latest(String key) throws IOException;

        void putLatest(String key, @Nullable T record) throws IOException;

        long sizeBytes(T record) throws IOException;
    }

    /** A chunk to handle. The dispatcher adds the results. */
    record Request<T>(
            String key, T record, AudioChunk chunk, long timestampMs, List<Prediction<T, SoundPiece>> results) {
        Request(String key, T record, AudioChunk chunk, long timestampMs) {
            this(key, record, chunk, timestampMs, new ArrayList<>());
        }
    }

    private record Admitted<T>(Request<T> request, AudioKeyState state, AudioDecoder.Chunk input) {}

    private final Store<T> store;
    private final UtteranceIndex index;
    private final IdleClock clock;
    private final RecordMetrics metrics;
    private final Counter repeats;

    ChunkDispatcher(Store<T> store, UtteranceIndex index, IdleClock clock, MetricGroup group) {
        this.store = store;
        this.index = index;
        this.clock = clock;
        this.metrics = new RecordMetrics(group);
        this.repeats = group.counter("numRepeatedChunks");
        group.gauge("openUtterances", index::openCount);
    }

    /** Indexes a key that has restored state. Its idle timeout starts again. */
    void restore(String key) throws IOException {
        AudioKeyState state = stateOf(key);
        index.update(key, state, state.open().isPresent() ? store.sizeBytes(store.latest(key)) : 0, clock.nowMs());
    }

    /** Handles chunks of different keys. Those on the same version of the model share a run. */
    void dispatch(List<Request<T>> requests, Decoders decoders) throws IOException {
        Map<AudioDecoder, List<Admitted<T>>> batches = new LinkedHashMap<>();
        for (Request<T> request : requests) {
            if (request.key().equals(AudioOperator.NO_STREAM)) {
                refuse(request, "the record has no key, so it belongs to no stream", decoders);
                continue;
            }
            AudioKeyState state = stateOf(request.key());
            Long seq = request.chunk().seq();
            index.touch(request.key(), clock.nowMs());
            switch (state.orderOf(request.chunk())) {
                case CURRENT -> admit(request, state, decoders, batches);
                case REPEAT -> repeats.inc();
                case NUMBER_TAKEN ->
                    refuse(
                            request,
                            "seq " + seq + " came before, and this chunk is not known to be a repeat",
                            decoders);
                case AFTER_END -> refuse(request, "seq " + seq + " continues an utterance that has ended", decoders);
            }
        }
        for (Map.Entry<AudioDecoder, List<Admitted<T>>> batch : batches.entrySet()) {
            List<Admitted<T>> admitted = batch.getValue();
            List<Outcome<AudioDecoder.Decoded>> outcomes = batch.getKey()
                    .decodeAll(admitted.stream().map(Admitted::input).toList());
            for (int i = 0; i < admitted.size(); i++) {
                metrics.record(
                        complete(admitted.get(i).request(), admitted.get(i).state(), outcomes.get(i)));
            }
        }
        trimEnded();
    }

    /**
     * Ends an idle key's open utterance as {@link End#IDLE}, or removes the key's state if it has none.
     *
     * @return as {@link #end} does
     */
    Optional<Request<T>> expire(String key, Decoders decoders) throws IOException {
        if (stateOf(key).open().isPresent()) {
            return Optional.of(end(key, End.IDLE, decoders));
        }
        store.putState(key, null);
        index.remove(key);
        return Optional.empty();
    }

    /**
     * Ends a key's open utterance as if a last, empty chunk had come.
     *
     * @return the results, with the record and the timestamp of the utterance's latest chunk
     */
    Request<T> end(String key, End end, Decoders decoders) throws IOException {
        AudioKeyState state = stateOf(key);
        Utterance utterance = state.open().orElseThrow();
        AudioChunk last = AudioChunk.of(null).withUtterance(utterance.id()).withEnd(end);
        Request<T> request = new Request<>(key, store.latest(key), last, utterance.timestampMs());
        Outcome<AudioDecoder.Decoded> outcome;
        try {
            AudioDecoder decoder = decoderOf(utterance, decoders);
            outcome =
                    decoder.decodeAll(List.of(input(last, utterance, decoder))).get(0);
        } catch (RecordException e) {
            outcome = failed(e.failure());
        }
        if (complete(request, state, outcome).failure() != null) {
            metrics.record(outcome);
        }
        trimEnded();
        return request;
    }

    private void admit(
            Request<T> request, AudioKeyState state, Decoders decoders, Map<AudioDecoder, List<Admitted<T>>> batches)
            throws IOException {
        AudioChunk chunk = request.chunk();
        Utterance cancelled =
                state.cancelUnlessContinuedBy(chunk, clock.nowMs()).orElse(null);
        if (cancelled != null) {
            SoundPiece last = cancelled.piece(new float[0], End.CANCEL);
            request.results().add(new Prediction<>(store.latest(request.key()), cancelled.modelId(), last, null));
        }
        try {
            Utterance utterance = state.admit(chunk, () -> decoders.begin(chunk.utterance()));
            AudioDecoder decoder = decoderOf(utterance, decoders);
            Admitted<T> admitted = new Admitted<>(request, state, input(chunk, utterance, decoder));
            batches.computeIfAbsent(decoder, unused -> new ArrayList<>()).add(admitted);
        } catch (RecordException e) {
            metrics.record(complete(request, state, failed(e.failure())));
        }
    }

    /** Stores what a chunk led to and adds its results. Returns the outcome, or a failure if a limit refuses it. */
    private Outcome<AudioDecoder.Decoded> complete(
            Request<T> request, AudioKeyState state, Outcome<AudioDecoder.Decoded> outcome) throws IOException {
        AudioChunk chunk = request.chunk();
        Utterance utterance = requireNonNull(state.current());
        AudioDecoder.Decoded decoded = outcome.answer();
        long recordBytes = 0;
        Optional<SoundPiece> piece;
        if (decoded == null) {
            request.results().add(new Prediction<>(request.record(), utterance.modelId(), null, outcome.failure()));
            piece = state.fail(chunk, clock.nowMs());
        } else {
            Utterance next = utterance.after(chunk, request.timestampMs(), decoded);
            if (chunk.end() == null) {
                recordBytes = store.sizeBytes(request.record());
                Optional<Failure> refusal = index.refusal(request.key(), next, recordBytes);
                if (refusal.isPresent()) {
                    return complete(request, state, failed(refusal.get()));
                }
            }
            piece = state.advance(chunk, decoded.sound().samples(), next, clock.nowMs());
        }
        piece.ifPresent(
                sound -> request.results().add(new Prediction<>(request.record(), utterance.modelId(), sound, null)));
        store.putState(request.key(), state);
        store.putLatest(request.key(), state.open().isPresent() ? request.record() : null);
        index.update(request.key(), state, recordBytes, clock.nowMs());
        return outcome;
    }

    /** Fails a chunk without affecting any utterance. */
    private void refuse(Request<T> request, String reason, Decoders decoders) {
        Failure failure = new Failure(FailureKind.BAD_SEQUENCE, reason);
        metrics.record(failed(failure));
        request.results()
                .add(new Prediction<>(request.record(), decoders.begin(null).modelId(), null, failure));
    }

    private void trimEnded() throws IOException {
        for (Optional<String> key = index.keyToTrim(); key.isPresent(); key = index.keyToTrim()) {
            AudioKeyState state = stateOf(key.get());
            state.forgetOldestEnded();
            store.putState(key.get(), state.current() == null && state.ended().isEmpty() ? null : state);
            index.trimmed(key.get(), state);
        }
    }

    private AudioKeyState stateOf(String key) throws IOException {
        AudioKeyState state =
                Objects.requireNonNullElseGet(store.state(key), () -> new AudioKeyState(clock.id(), null, Map.of()));
        state.forgetEndedBy(clock.id(), clock.cutoffMs());
        return state;
    }

    private static AudioDecoder decoderOf(Utterance utterance, Decoders decoders) {
        return decoders.of(utterance)
                .orElseThrow(() -> new RecordException(
                        FailureKind.MODEL_CHANGED,
                        "the utterance began on the model " + utterance.modelId() + ", which is gone"));
    }

    private static AudioDecoder.Chunk input(AudioChunk chunk, Utterance utterance, AudioDecoder decoder) {
        byte[] npy = chunk.npy();
        boolean onlyEnds = chunk.end() != null && (npy == null || npy.length == 0);
        return new AudioDecoder.Chunk(
                requireNonNull(utterance.state()),
                onlyEnds ? null : decoder.read(npy),
                chunk.end() == End.COMPLETE || chunk.end() == End.IDLE);
    }

    private static Outcome<AudioDecoder.Decoded> failed(Failure failure) {
        return new Outcome<>(null, failure, 0, 0, 0);
    }
}
