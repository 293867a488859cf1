package io.millrace.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.jobs.internal.Job;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.Test;

class BoardTest {
    private static final Job JOB = Job.of(List.of(
            "task=detect",
            "model=builtin:shapes",
            "track.enabled=true",
            "kafka.bootstrap-servers=localhost:9092",
            "kafka.input=in",
            "kafka.output=out"));

    private long nowMs = 1_000_000;
    private final Board board = new Board(JOB, key -> !key.equals("hidden"), () -> nowMs);

    @Test
    void ofABacklogOnlyTheLastSecondsAreShown() {
        for (int frame = 0; frame < 1000; frame++) {
            result("door", frame / 10, 200L * frame);
        }

        List<Shot> shots = board.take("door", false);

        assertThat(shots).extracting(Shot::timestampMs).hasSize(23).isSorted().endsWith(199_800L);
        assertThat(board.take("door", false)).isEmpty();
        assertThat(board.take("door", true)).containsExactly(shots.get(22));
    }

    @Test
    void anInputIsShownBareOnlyIfNoJobWillAnswerIt() {
        result("door", 0, 0);
        board.take("door", false);
        add("in", "door", 1, "");
        assertThat(board.take("door", false)).isEmpty();

        nowMs += 60_000;

        assertThat(board.describe().path("running").asBoolean()).isFalse();
        assertThat(board.take("door", false))
                .singleElement()
                .matches(shot -> shot.result() == null && shot.input().offset() == 1);
    }

    @Test
    void aCameraIsSilentUntilItSendsAgain() {
        add("in", "door", 0, "");
        nowMs += 9_000;
        assertThat(camera().path("silent").asBoolean()).isFalse();
        nowMs += 2_000;
        assertThat(camera().path("silent").asBoolean()).isTrue();
        add("in", "door", 1, "");
        assertThat(camera().path("silent").asBoolean()).isFalse();
    }

    @Test
    void aPhotographIsNeverSilent() {
        add("in", "bus.JPG", 0, "");
        nowMs += 3_600_000;

        assertThat(camera().path("quietMs").asLong()).isEqualTo(3_600_000);
        assertThat(camera().has("silent")).isFalse();
    }

    @Test
    void countsStartAtTheFirstEventThatWasRead() {
        event("'type':'line','name':'gate','direction':'in','timestamp':7");
        event("'type':'line','name':'gate','direction':'in','timestamp':5");
        event("'type':'line','name':'gate','direction':'out','timestamp':8");
        event("'type':'exit','name':'till','occupancy':3,'timestamp':9");

        assertThat(camera().path("countedSinceMs").asLong()).isEqualTo(5);
        assertThat(camera().path("counts").toString().replace('"', '\''))
                .isEqualTo("[{'name':'gate','in':2,'out':1,'entered':0,'occupancy':0},"
                        + "{'name':'till','in':0,'out':0,'entered':0,'occupancy':3}]");
    }

    @Test
    void pastTheLimitOnlyAQuietCameraMakesRoom() {
        board.setLoaded();
        for (int key = 0; key < 1000; key++) {
            add("in", "camera " + key, key, "");
        }
        assertThat(board.cameras()).hasSize(Board.MAX_CAMERAS).contains("camera 0");

        nowMs += 60_000;
        add("in", "late", 1000, "");

        assertThat(board.cameras()).hasSize(Board.MAX_CAMERAS).contains("late");
        assertThat(board.describe().path("hasMoreCameras").asBoolean()).isTrue();
    }

    @Test
    void leavesOutOtherKeysOtherJobsAndJunk() {
        board.setLoaded();
        add("in", "hidden", 0, "");
        add("out", "door", 0, "{'source':{'topic':'another','partition':0,'offset':0}}");
        add("out", "door", 1, "not JSON");
        add("out.events", "door", 0, "[]");

        assertThat(board.cameras()).isEmpty();
    }

    private JsonNode camera() {
        return board.describe().at("/cameras/0");
    }

    private void result(String key, long offset, long frameMs) {
        add(
                "out",
                key,
                0,
                "{'source':{'topic':'in','partition':0,'offset':" + offset + "},'frame':{'timestamp':" + frameMs
                        + "}}");
    }

    private void event(String fields) {
        add("out.events", "door", 0, "{'trackId':1," + fields + "}");
    }

    private void add(String topic, String key, long offset, String json) {
        RecordHeaders headers = new RecordHeaders();
        headers.add("content-type", "application/json".getBytes(UTF_8));
        byte[] value = json.replace('\'', '"').getBytes(UTF_8);
        board.add(
                new ConsumerRecord<>(
                        topic,
                        0,
                        offset,
                        nowMs,
                        TimestampType.CREATE_TIME,
                        0,
                        0,
                        key.getBytes(UTF_8),
                        value,
                        headers,
                        Optional.empty()),
                true);
    }
}
