package io.millrace.engine.track;

import static io.millrace.engine.track.Camera.person;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrackerTest {
    private final Camera camera = new Camera(TrackOptions.builder());

    @Test
    void anObjectGetsItsIdInItsSecondFrameAndAGhostNever() {
        camera.show();
        assertThat(camera.ids(person(100, 300), person(800, 500))).containsExactly(null, null);
        assertThat(camera.ids(person(110, 300))).containsExactly(1L);
        assertThat(camera.finish()).containsExactly("end 1");
    }

    @Test
    void aWeakBoxOnlyContinuesATrack() {
        camera.walk(100, 130, 300);
        for (int x = 140; x < 400; x += 10) {
            assertThat(camera.ids(person(x, 300, 0.12), person(800, 500, 0.2))).containsExactly(1L);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {33, 100, 200, 500})
    void twoWhoPassEachOtherKeepTheirIdsAtAnyRate(int periodMs) {
        camera.periodMs = periodMs;
        while (camera.nowMs < 8000) {
            double walked = camera.nowMs * 0.08;
            assertThat(camera.ids(person(100 + walked, 300), person(700 - walked, 304)))
                    .containsExactly(1L, 2L);
        }
    }

    @ParameterizedTest
    @CsvSource({"90, 0", "0, 70", "-60, 60"})
    void anObjectIsFollowedThoughItsBoxesNeverOverlap(int dx, int dy) {
        for (int i = 0; i < 7; i++) {
            Box box = Box.around(400 + i * dx, 50 + i * dy, 60, 50);
            assertThat(camera.ids(new Detection("car", 2, 0.8, box))).containsExactly(1L);
        }
    }

    @Test
    void aJerkOfTheCameraChangesNoId() {
        for (int frame = 0; frame < 20; frame++) {
            int shift = frame < 10 ? 0 : 35;
            Detection[] crowd = IntStream.of(100, 300, 500, 700, 800, 850)
                    .mapToObj(x -> person(x + shift, 300))
                    .toArray(Detection[]::new);
            assertThat(camera.ids(crowd)).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
        }
    }

    @Test
    void aCarThatIsSometimesATruckOrBothIsOneCar() {
        for (int i = 0; i < 12; i++) {
            Detection car = new Detection("car", 2, 0.7, Box.around(100 + 50 * i, 300, 120, 60));
            Detection truck = new Detection("truck", 7, 0.5, Box.around(101 + 50 * i, 300, 124, 62));
            List<Long> ids = i % 3 == 0 ? camera.ids(car, truck) : camera.ids(i % 3 == 1 ? truck : car);
            assertThat(ids).containsOnlyOnce(1L);
        }
        assertThat(camera.finish()).containsExactly("end 1");
        assertThat(camera.events.get(0).label()).isEqualTo("car");
    }

    @Test
    void aPersonDoesNotBecomeTheBagThatTheyLeave() {
        camera.walk(100, 150, 300);
        Detection bag = new Detection("suitcase", 28, 0.9, Box.around(160, 270, 40, 50));
        camera.show(bag);
        assertThat(camera.ids(bag)).containsExactly(2L);
    }

    @Test
    void aTrackOutlivesAGapUpToTheLimitAndEndsWithItsLastFrame() {
        camera.walk(100, 200, 300);
        camera.showNothing(9);
        assertThat(camera.ids(person(300, 300))).containsExactly(1L);
        camera.showNothing(10);
        assertThat(camera.events).isEmpty();
        camera.show(person(410, 300));
        assertThat(camera.events)
                .containsExactly(new TrackEvent(
                        TrackEvent.Type.END,
                        "door",
                        4000,
                        1,
                        "person",
                        person(300, 300).box(),
                        null,
                        null,
                        null,
                        4000L));
        assertThat(camera.ids(person(420, 300))).containsExactly(2L);
    }

    @Test
    void aLateFrameGetsNoIdsAndChangesNothing() {
        camera.walk(100, 200, 300);
        TrackUpdate late = camera.showAt(400, person(120, 300), person(500, 300, 0.1));
        assertThat(late)
                .isEqualTo(new TrackUpdate(List.of(new TrackedObject(0, person(120, 300), null)), List.of(), true));
        camera.walk(210, 220, 300);

        Camera undisturbed = new Camera(TrackOptions.builder());
        undisturbed.walk(100, 220, 300);
        assertThat(camera.stored()).isEqualTo(undisturbed.stored());
    }

    @Test
    void aClockThatWasSetBackIsFollowedAfterTheIdleTimeout() {
        Camera camera = new Camera(TrackOptions.builder().idleTimeout(Duration.ofSeconds(1)));
        camera.showAt(3_600_000, person(100, 300));
        for (int i = 0; i < 5; i++) {
            assertThat(camera.show(person(100, 300)).late()).isTrue();
        }
        assertThat(camera.ids(person(100, 300))).containsExactly(2L);
        assertThat(camera.finish()).containsExactly("end 1", "end 2");
    }

    @Test
    void oldFramesFromFarApartAreNoClockThatWasSetBack() {
        camera.showAt(3_600_000, person(100, 300));
        for (long ms = 0; ms < 3_000_000; ms += 300_000) {
            assertThat(camera.showAt(ms, person(500, 300)).late()).isTrue();
            camera.restart(TrackOptions.builder());
        }
        camera.showAt(3_600_200, person(100, 300));
        assertThat(camera.finish()).containsExactly("end 1");
    }

    @Test
    void aNewPictureSizeEndsTheTracks() {
        camera.walk(100, 150, 300);
        camera.width = 1200;
        assertThat(camera.ids(person(160, 300))).containsExactly(2L);
    }

    @Test
    void aSilentCameraKeepsOnlyItsLastId() {
        camera.walk(100, 150, 300);
        camera.finish();
        assertThat(camera.stored()).hasSize(10);
        camera.restart(TrackOptions.builder());
        assertThat(camera.ids(person(160, 300))).containsExactly(2L);
    }

    @Test
    void boxesWithNoAreaOrNoNumbersAreNotTracked() {
        camera.walk(100, 150, 300);
        for (Box box :
                List.of(new Box(180, 300, 140, 200), new Box(160, 250, 160, 250), new Box(Double.NaN, 0, 1, 1))) {
            assertThat(camera.ids(new Detection("person", 0, 0.9, box))).containsOnlyNulls();
        }
        assertThat(camera.ids(person(190, 300))).containsExactly(1L);
    }

    @Test
    void theNumberOfTracksIsBounded() {
        Detection[] swarm = IntStream.range(0, Tracker.MAX_TRACKS + 50)
                .mapToObj(i -> new Detection("bee", 0, 0.9, Box.around(10 * (i % 100), 10 * (i / 100), 4, 4)))
                .toArray(Detection[]::new);
        assertThat(camera.ids(swarm))
                .hasSize(swarm.length)
                .filteredOn(id -> id != null)
                .hasSize(Tracker.MAX_TRACKS);
    }
}
