package io.millrace.operators.internal.audio;

import io.millrace.engine.Failure;
import io.millrace.engine.FailureKind;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An in-memory index of one subtask's keys, which is rebuilt from state at a restore. It finds the keys that are idle,
 * and keeps the number and the heap of their utterances within the limits.
 */
final class UtteranceIndex {
    /** About what the objects of one key, and of one ended utterance, take on the heap beside their contents. */
    private static final long KEY_OVERHEAD_BYTES = 512;

    private static final long ENDED_OVERHEAD_BYTES = 160;

    /**
     * What one key holds.
     *
     * @param activeMs the time of its latest chunk or end, on the idle clock
     * @param openBytes 0 if it has no open utterance
     */
    private record Usage(long activeMs, long openBytes, int endedCount, long endedBytes) {
        static final Usage NONE = new Usage(0, 0, 0, 0);
    }

    private final int maxUtterances;
    private final long maxOpenBytes;
    private final long maxEndedBytes;
    private final boolean stateOnHeap;

    /** Least recently active first. */
    private final Map<String, Usage> usages = new LinkedHashMap<>();

    private final Set<String> keysWithEnded = new LinkedHashSet<>();

    /** Volatile for the metric reporter's thread. Only the task's thread writes it. */
    private volatile int openCount;

    private long openBytes;
    private long endedCount;
    private long endedBytes;

    /**
     * Open utterances may take a third of the slot's heap and ended ones a sixteenth, since records get half.
     *
     * @param stateOnHeap false if only the keys take heap, as with RocksDB
     */
    UtteranceIndex(int maxUtterances, long slotHeapBytes, boolean stateOnHeap) {
        this.maxUtterances = maxUtterances;
        this.maxOpenBytes = slotHeapBytes / 3;
        this.maxEndedBytes = slotHeapBytes / 16;
        this.stateOnHeap = stateOnHeap;
    }

    int openCount() {
        return openCount;
    }

    List<String> openKeys() {
        return usages.keySet().stream()
                .filter(key -> usageOf(key).openBytes() > 0)
                .toList();
    }

    /** The least recently active key, if it has been inactive since this time. */
    Optional<String> idleKey(long cutoffMs) {
        return first(usages.keySet()).filter(key -> usageOf(key).activeMs() <= cutoffMs);
    }

    /** The key that must forget an ended utterance, while there are too many of them. */
    Optional<String> keyToTrim() {
        return endedCount > maxUtterances || endedBytes > maxEndedBytes ? first(keysWithEnded) : Optional.empty();
    }

    /**
     * Why an utterance cannot stay open with its latest record, if it cannot. New utterances are refused before the
     * heap's share is full, so that those under way have room to go on.
     */
    Optional<Failure> refusal(String key, Utterance utterance, long recordBytes) {
        long beforeBytes = usageOf(key).openBytes();
        long growthBytes = heapBytes(key, utterance.sizeBytes() + recordBytes) - beforeBytes;
        boolean isNew = beforeBytes == 0;
        if (isNew && openCount >= maxUtterances) {
            return Optional.of(new Failure(
                    FailureKind.TOO_LARGE,
                    "this subtask has " + openCount + " open utterances, and audio.max-utterances is "
                            + maxUtterances));
        }
        long limitBytes = isNew ? maxOpenBytes / 4 * 3 : maxOpenBytes;
        boolean grows = growthBytes > Long.BYTES; // A chunk's fingerprint alone is no reason to end a call.
        if (grows && openBytes + growthBytes > limitBytes) {
            return Optional.of(new Failure(
                    FailureKind.TOO_LARGE,
                    "this subtask's open utterances would take over " + limitBytes + " bytes of its heap; add heap or"
                            + " parallelism" + (stateOnHeap ? ", or set state.backend.type to rocksdb" : "")));
        }
        return Optional.empty();
    }

    /** Records a key's state after a chunk or an end, which makes it the most recently active. */
    void update(String key, AudioKeyState state, long recordBytes, long nowMs) {
        long bytes = state.open()
                .map(utterance -> heapBytes(key, utterance.sizeBytes() + recordBytes))
                .orElse(0L);
        remove(key);
        put(key, new Usage(nowMs, bytes, state.endedCount(), endedBytes(key, state)));
    }

    /** Records that a key has forgotten an ended utterance. It keeps its place in the order. */
    void trimmed(String key, AudioKeyState state) {
        Usage usage = usageOf(key);
        put(key, new Usage(usage.activeMs(), usage.openBytes(), state.endedCount(), endedBytes(key, state)));
    }

    /** Records a chunk that changed no state. */
    void touch(String key, long nowMs) {
        Usage usage = usageOf(key);
        remove(key);
        put(key, new Usage(nowMs, usage.openBytes(), usage.endedCount(), usage.endedBytes()));
    }

    void remove(String key) {
        put(key, Usage.NONE);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate")
    private void put(String key, Usage usage) {
        Usage before = usageOf(key);
        openCount += Long.signum(usage.openBytes()) - Long.signum(before.openBytes());
        openBytes += usage.openBytes() - before.openBytes();
        endedCount += usage.endedCount() - before.endedCount();
        endedBytes += usage.endedBytes() - before.endedBytes();
        if (usage.endedCount() > 0) {
            keysWithEnded.add(key);
        } else {
            keysWithEnded.remove(key);
        }
        if (usage.openBytes() > 0 || usage.endedCount() > 0) {
            usages.put(key, usage);
        } else {
            usages.remove(key);
        }
    }

    private Usage usageOf(String key) {
        return usages.getOrDefault(key, Usage.NONE);
    }

    private long endedBytes(String key, AudioKeyState state) {
        int count = state.endedCount();
        return count == 0 ? 0 : heapBytes(key, state.endedBytes() + count * ENDED_OVERHEAD_BYTES);
    }

    private long heapBytes(String key, long stateBytes) {
        return KEY_OVERHEAD_BYTES + 2L * key.length() + (stateOnHeap ? stateBytes : 0);
    }

    private static Optional<String> first(Set<String> keys) {
        return keys.isEmpty() ? Optional.empty() : Optional.of(keys.iterator().next());
    }
}
