package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.tail.InputAddress;
import io.millrace.cli.tail.Results;
import io.millrace.engine.RecordException;
import io.millrace.engine.track.TrackOptions;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.JobTopics;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.track.TrackKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** What the records of a job's topics add up to. All of it is bounded, whatever the topics hold. */
final class Board {
    static final int MAX_CAMERAS = 64;

    private static final int MAX_EVENTS = 200;
    private static final int MAX_LINES = 20;
    private static final int MAX_TEXT_CHARS = 2000;

    private final JobTopics topics;
    private final boolean hasCameras;
    private final long idleTimeoutMs;
    private final Predicate<String> keys;
    private final LongSupplier clock;
    private final Rate rate;
    private final Map<String, Camera> cameras = new HashMap<>();
    private final Recent events = new Recent(MAX_EVENTS);
    private final Recent deadLetters = new Recent(MAX_LINES);
    private final Recent results = new Recent(MAX_LINES);
    private boolean hasMoreCameras;
    private boolean loaded;
    private boolean held;

    Board(Job job, Predicate<String> keys, LongSupplier clock) {
        this.keys = keys;
        this.topics = job.kafka().topics();
        this.hasCameras = job.task().type() instanceof PictureTaskType;
        this.idleTimeoutMs = TrackKeys.ifEnabled(job.task().settings())
                .map(TrackOptions::idleTimeout)
                .orElse(TrackOptions.DEFAULT_IDLE_TIMEOUT)
                .toMillis();
        this.clock = clock;
        this.rate = new Rate(clock);
    }

    /** @param isNew whether the record was written after we began to read */
    synchronized void add(ConsumerRecord<byte[], byte[]> record, boolean isNew) {
        long atMs = isNew ? clock.getAsLong() : Math.min(clock.getAsLong(), record.timestamp());
        String key = Results.camera(record);
        if (!keys.test(key)) {
            rate.add(isNew && record.topic().equals(topics.output()) ? 1 : 0);
            return;
        }
        if (topics.inputs().contains(record.topic())) {
            camera(key, atMs).addInput(InputAddress.of(record), atMs);
            return;
        }
        if (!(parse(record) instanceof ObjectNode line) || isAnotherJobs(line)) {
            return;
        }
        if (line.has("error")) {
            deadLetters.add(entry(record, key).setAll(line));
        } else if (record.topic().equals(topics.events()) && line.has("trackId")) {
            camera(key, atMs).addEvent(line, atMs);
            if (line.has("name")) {
                events.add(line.put("id", id(record)));
            }
        } else if (record.topic().equals(topics.output())) {
            rate.add(isNew ? 1 : 0);
            if (!hasCameras) {
                results.add(entry(record, key)
                        .put(
                                "text",
                                shortened(
                                        line.without(List.of("source", "model")).toString())));
            } else if (line.at("/source/offset").isNumber()) {
                camera(key, atMs).addResult(new Shot(InputAddress.ofResult(line), line.without("record")), atMs);
            }
        }
    }

    /** Counts results that were passed over. */
    synchronized void addUnread(long count) {
        rate.add(count);
    }

    /** Says that the records from before the start have been read. */
    synchronized void setLoaded() {
        loaded = true;
    }

    synchronized void setHeld(boolean isHeld) {
        held = isHeld;
    }

    /** None until the topics have been read to their ends, so that no old picture is decoded. */
    synchronized List<String> cameras() {
        return loaded ? cameras.keySet().stream().sorted().toList() : List.of();
    }

    /** See {@link Camera#take}. */
    synchronized List<Shot> take(String name, boolean again) {
        Camera camera = cameras.get(name);
        return camera == null ? List.of() : camera.take(jobRuns(), again);
    }

    synchronized ObjectNode describe() {
        long nowMs = clock.getAsLong();
        ObjectNode json = ResultJson.object()
                .put("loaded", loaded)
                .put("running", jobRuns())
                .put("rate", rate.perSecond())
                .put("hasMoreCameras", hasMoreCameras);
        ArrayNode array = json.putArray("cameras");
        cameras.forEach((name, camera) -> camera.describe(array.addObject().put("name", name), nowMs, idleTimeoutMs));
        json.putArray("events").addAll(events.items);
        json.putArray("deadLetters").addAll(deadLetters.items);
        json.putArray("results").addAll(results.items);
        return json;
    }

    /** Results tell too, since the login may have no right to see the group. */
    private boolean jobRuns() {
        return held || rate.perSecond() > 0;
    }

    /** Past the limit, a new camera takes the place of one that has gone quiet, or else is not kept. */
    private Camera camera(String name, long atMs) {
        if (cameras.size() == MAX_CAMERAS && !cameras.containsKey(name)) {
            hasMoreCameras = true;
            Camera quietest = Collections.min(cameras.values(), Comparator.comparingLong(Camera::activeMs));
            if (quietest.activeMs() > atMs - Camera.LEAST_SILENCE_MS) {
                return new Camera(name);
            }
            cameras.values().remove(quietest);
        }
        return cameras.computeIfAbsent(name, Camera::new);
    }

    /** Jobs may share an output or a dead-letter topic. */
    private boolean isAnotherJobs(JsonNode line) {
        JsonNode topic = line.at("/source/topic");
        return topic.isTextual() && !topics.inputs().contains(topic.asText());
    }

    private static JsonNode parse(ConsumerRecord<byte[], byte[]> record) {
        try {
            return Results.of(record);
        } catch (IOException | RecordException | IllegalArgumentException notOurs) {
            return ResultJson.object().missingNode();
        }
    }

    private static ObjectNode entry(ConsumerRecord<?, ?> record, String key) {
        return ResultJson.object()
                .put("id", id(record))
                .put("key", shortened(key))
                .put("timestamp", record.timestamp());
    }

    private static String id(ConsumerRecord<?, ?> record) {
        return record.partition() + "@" + record.offset() + "@" + record.timestamp();
    }

    private static String shortened(String text) {
        return text.length() <= MAX_TEXT_CHARS ? text : text.substring(0, MAX_TEXT_CHARS) + "…";
    }

    /** The latest items by their timestamps, newest first. Partitions are read one after another, not in time's order. */
    private static final class Recent {
        private final int capacity;
        private final List<JsonNode> items = new ArrayList<>();

        Recent(int capacity) {
            this.capacity = capacity;
        }

        void add(JsonNode item) {
            long timestampMs = item.path("timestamp").asLong();
            int place = 0;
            while (place < items.size() && items.get(place).path("timestamp").asLong() > timestampMs) {
                place++;
            }
            items.add(place, item);
            if (items.size() > capacity) {
                items.remove(capacity);
            }
        }
    }
}
