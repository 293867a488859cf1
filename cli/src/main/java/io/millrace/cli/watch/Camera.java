package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.args.InputFiles;
import io.millrace.cli.tail.InputAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is known of one record key: its latest input, the results that wait to be shown, and its counts. */
final class Camera {
    /** Results come in bursts, a clip or a checkpoint at a time. Older ones than this are dropped. */
    private static final long WINDOW_MS = 4500;

    private static final long LEAST_FRAME_GAP_MS = 60;
    private static final int MAX_WAITING = 80;
    private static final int MAX_COUNTS = 256;
    static final long LEAST_SILENCE_MS = 10_000;

    private static final class Count {
        long in;
        long out;
        long entered;
        long occupancy;
    }

    /** A picture that was sent under its file's name. No more is expected of it, so it is never silent. */
    private final boolean isPhotograph;

    private final Deque<Shot> waiting = new ArrayDeque<>();
    private final Map<String, Count> counts = new LinkedHashMap<>();
    private @Nullable InputAddress lastInput;
    private @Nullable Shot lastResult;
    private @Nullable Shot shown;
    private @Nullable Long countedSinceMs;
    private long heardMs;
    private long answeredMs;
    private long countedMs;
    private long inputGapMs;

    Camera(String key) {
        isPhotograph = InputFiles.PICTURES.matches(key);
    }

    void addInput(InputAddress input, long atMs) {
        if (lastInput != null) {
            inputGapMs = input.timestampMs() - lastInput.timestampMs();
        }
        lastInput = input;
        heardMs = Math.max(heardMs, atMs);
    }

    void addResult(Shot shot, long atMs) {
        lastResult = shot;
        answeredMs = atMs;
        // The newest always waits. The one before it stays only if it is not too close to its own predecessor.
        Shot previous = waiting.pollLast();
        if (previous != null && (waiting.isEmpty() || apartMs(previous, waiting.getLast()) >= LEAST_FRAME_GAP_MS)) {
            waiting.add(previous);
        }
        waiting.add(shot);
        while (waiting.size() > MAX_WAITING || apartMs(shot, waiting.getFirst()) > WINDOW_MS) {
            waiting.removeFirst();
        }
    }

    void addEvent(JsonNode event, long atMs) {
        countedMs = atMs;
        long timestampMs = event.path("timestamp").asLong();
        countedSinceMs = countedSinceMs == null ? timestampMs : Math.min(countedSinceMs, timestampMs);
        String name = event.path("name").asText();
        if (event.has("name") && (counts.size() < MAX_COUNTS || counts.containsKey(name))) {
            Count count = counts.computeIfAbsent(name, unseen -> new Count());
            String direction = event.path("direction").asText();
            count.in += direction.equals("in") ? 1 : 0;
            count.out += direction.equals("out") ? 1 : 0;
            count.entered += event.path("type").asText().equals("enter") ? 1 : 0;
            count.occupancy = event.path("occupancy").asLong(count.occupancy);
        }
    }

    /**
     * What is to be shown next. That is the bare input if no job is going to answer it.
     *
     * @param again whether a page has just opened, and needs a picture even if there is no new one
     */
    List<Shot> take(boolean jobRuns, boolean again) {
        List<Shot> next = List.copyOf(waiting);
        waiting.clear();
        if (lastInput != null && (lastResult == null || (!jobRuns && lastInput.isAfter(lastResult.input())))) {
            Shot bare = new Shot(lastInput, null);
            next = bare.equals(shown) ? List.of() : List.of(bare);
        }
        if (!next.isEmpty()) {
            shown = next.get(next.size() - 1);
        }
        return next.isEmpty() && again && shown != null ? List.of(shown) : next;
    }

    /** When its latest record came, of any kind. */
    long activeMs() {
        return Math.max(Math.max(heardMs, answeredMs), countedMs);
    }

    /** @param idleTimeoutMs after this it is silent, however seldom it used to send */
    void describe(ObjectNode json, long nowMs, long idleTimeoutMs) {
        if (lastInput != null || lastResult != null) {
            long quietMs = Math.max(0, nowMs - (lastInput == null ? answeredMs : heardMs));
            json.put("quietMs", quietMs);
            if (!isPhotograph) {
                json.put("silent", quietMs > Math.min(idleTimeoutMs, Math.max(LEAST_SILENCE_MS, 3 * inputGapMs)));
            }
        }
        if (lastResult != null) {
            json.put("unansweredMs", Math.max(0, heardMs - answeredMs));
        }
        json.put("countedSinceMs", countedSinceMs);
        ArrayNode array = json.putArray("counts");
        counts.forEach((name, count) -> array.addObject()
                .put("name", name)
                .put("in", count.in)
                .put("out", count.out)
                .put("entered", count.entered)
                .put("occupancy", count.occupancy));
    }

    private static long apartMs(Shot one, Shot other) {
        return Math.abs(one.timestampMs() - other.timestampMs());
    }
}
