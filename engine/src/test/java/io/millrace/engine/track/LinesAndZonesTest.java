package io.millrace.engine.track;

import static io.millrace.engine.track.Camera.person;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.engine.task.detect.Detection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LinesAndZonesTest {
    /** Drawn upward, so that to the right is in. */
    private static final Line GATE = Line.of("gate", 305, 400, 305, 200);

    private static final Zone TILL = Zone.of("till", 300, 200, 500, 200, 500, 400, 300, 400);

    private final Camera atLine = new Camera(TrackOptions.builder().line(GATE));
    private final Camera atZone = new Camera(TrackOptions.builder().zone(TILL));

    @Test
    void downwardAcrossALineFromLeftToRightIsIn() {
        Camera camera = new Camera(TrackOptions.builder().line(Line.of("door", 0, 340, 1000, 340)));
        for (int y = 300; y <= 400; y += 20) {
            camera.show(person(100, y));
        }
        assertThat(camera.events)
                .containsExactly(new TrackEvent(
                        TrackEvent.Type.LINE,
                        "door",
                        600,
                        1,
                        "person",
                        person(100, 360).box(),
                        "door",
                        TrackEvent.Direction.IN,
                        null,
                        null));
    }

    @Test
    void eachWayCountsButOnlyBetweenTheLinesPoints() {
        atLine.walk(200, 400, 300);
        atLine.walk(400, 200, 300);
        atLine.showNothing(11);
        atLine.walk(200, 400, 410);
        assertThat(atLine.finish()).containsExactly("in 1", "out 1", "end 1", "end 2");
    }

    @Test
    void theCentreCanBeTheAnchor() {
        Camera camera = new Camera(TrackOptions.builder().line(GATE).anchor(Anchor.CENTRE));
        camera.walk(200, 400, 410);
        assertThat(camera.finish()).containsExactly("in 1", "end 1");
    }

    @Test
    void jitterOnALineOrAnEdgeIsNoEvent() {
        Random random = new Random(2);
        atLine.walk(250, 300, 300);
        for (int i = 0; i < 300; i++) {
            atLine.show(person(305 + random.nextDouble(-8, 8), 300));
            atZone.show(person(300 + random.nextDouble(-5, 5), 300));
        }
        assertThat(atLine.finish()).containsExactly("end 1");
        assertThat(atZone.finish()).containsExactly("end 1");
    }

    @Test
    void oneWildBoxIsNoCrossing() {
        for (int i = 0; i < 20; i++) {
            assertThat(atLine.ids(person(i == 10 ? 318 : 293, 300))).containsExactly(1L);
        }
        assertThat(atLine.finish()).containsExactly("end 1");
    }

    @Test
    void aCrossingBehindAPostCountsOnce() {
        atLine.walk(200, 270, 300);
        atLine.showNothing(6);
        atLine.walk(340, 400, 300);
        assertThat(atLine.finish()).containsExactly("in 1", "end 1");
    }

    @Test
    void oneWhoVanishesAndAnotherWhoAppearsFarAwayAreNoCrossing() {
        for (int i = 0; i < 10; i++) {
            atLine.show(person(200, 300));
        }
        atLine.showNothing(5);
        atLine.walk(420, 500, 300);
        assertThat(atLine.finish()).containsExactly("end 1", "end 2");
    }

    @Test
    void aCrossingInATracksLastFrameCounts() {
        atLine.walk(200, 320, 300);
        assertThat(atLine.finish()).containsExactly("in 1", "end 1");
    }

    @Test
    void aLineOrZoneAtThePicturesEdgeWorks() {
        Camera camera = new Camera(TrackOptions.builder()
                .line(Line.of("edge", 0, 594, 1000, 594))
                .zone(Zone.of("all", 0, 0, 1000, 0, 1000, 600, 0, 600)));
        for (int y : new int[] {600, 600, 600, 590, 580, 570, 580, 590, 600, 600}) {
            camera.show(person(100, y));
        }
        assertThat(camera.finish()).containsExactly("enter 1", "out 1", "in 1", "exit 1", "end 1");
    }

    @Test
    void aZoneDrawnNearlyToTheBorderHoldsWhoeverThePictureCutsOff() {
        Camera camera = new Camera(TrackOptions.builder().zone(Zone.of("till", 0, 400, 999, 400, 999, 597, 0, 597)));
        for (int y : new int[] {600, 600, 596, 600, 600}) {
            camera.show(person(100, y));
        }
        assertThat(camera.finish()).containsExactly("enter 1", "exit 1", "end 1");
    }

    @Test
    void aVisitSurvivesMissedDetections() {
        atZone.walk(250, 380, 300);
        atZone.showNothing(4);
        atZone.walk(430, 600, 300);
        assertThat(atZone.events)
                .extracting(TrackEvent::type, TrackEvent::timestampMs, TrackEvent::occupancy, TrackEvent::durationMs)
                .containsExactly(
                        tuple(TrackEvent.Type.ENTER, 1200L, 1, null), tuple(TrackEvent.Type.EXIT, 5200L, 0, 4000L));
    }

    @Test
    void standingJustInsideIsAVisitAndOnlyOne() {
        Random random = new Random(3);
        for (int i = 0; i < 1000; i++) {
            if (i % 7 == 6) {
                atZone.show();
            } else {
                atZone.show(person(307 + random.nextDouble(-2, 2), 300));
            }
        }
        assertThat(atZone.finish()).containsExactly("enter 1", "exit 1", "end 1");
    }

    @Test
    void theNotchOfAConcaveZoneIsOutside() {
        Zone u = Zone.of("u", 100, 100, 200, 100, 200, 400, 400, 400, 400, 100, 500, 100, 500, 500, 100, 500, 100, 100);
        Camera camera = new Camera(TrackOptions.builder().zone(u));
        camera.walk(50, 600, 300);
        assertThat(camera.finish()).containsExactly("enter 1", "exit 1", "enter 1", "exit 1", "end 1");
    }

    @Test
    void aRemovedZoneGivesItsExitsAndAMovedLineNoCrossing() {
        Camera camera = new Camera(TrackOptions.builder().zone(TILL).line(GATE));
        camera.walk(350, 400, 300);
        camera.restart(TrackOptions.builder().line(Line.of("gate", 455, 400, 455, 200)));
        camera.walk(410, 500, 300);
        assertThat(camera.finish()).containsExactly("enter 1", "exit 1", "in 1", "end 1");
    }

    @Test
    void aCamerasOwnLineWinsOverTheCommonOne() {
        Line own = Line.of("gate", 0, 0, 1, 1);
        TrackOptions options =
                TrackOptions.builder().line(GATE).line("door", own).build();
        assertThat(options.lines("door")).containsExactly(own);
        assertThat(options.lines("yard")).containsExactly(GATE);
    }

    @Test
    void shapesThatMakeNoSenseAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Line.of("a", 1, 2, 1, 2));
        assertThatIllegalArgumentException().isThrownBy(() -> Line.of("a", 1, 2, Double.NaN, 2));
        assertThatIllegalArgumentException().isThrownBy(() -> Zone.of("a", 0, 0, 9, 9, 0, 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Zone.of("a", 0, 0, 5, 5, 9, 9))
                .withMessageContaining("no area");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Zone.of("a", 0, 0, 9, 9, 9, 0, 0, 7))
                .withMessageContaining("crosses itself");
    }

    /** One camera is stored and read back at every frame and goes silent in the gaps; the other does neither. */
    @Test
    void inARandomCrowdRestartsAndSilenceChangeNothingAndEveryEnterHasOneExit() {
        TrackOptions.Builder options = TrackOptions.builder().line(GATE).zone(TILL);
        Camera plain = new Camera(options);
        Camera disturbed = new Camera(options);
        Random random = new Random(4);
        List<double[]> walkers = new ArrayList<>();
        for (int frame = 0; frame < 2000; frame++) {
            if (random.nextInt(5) == 0) {
                walkers.add(new double[] {
                    random.nextDouble(200, 600), random.nextDouble(150, 450), random.nextDouble(-15, 15)
                });
            }
            walkers.removeIf(walker -> random.nextInt(40) == 0);
            walkers.forEach(walker -> walker[0] += walker[2]);
            Detection[] seen = walkers.stream()
                    .filter(walker -> random.nextInt(8) != 0)
                    .map(walker -> person(walker[0] + 2 * random.nextGaussian(), walker[1], random.nextDouble(0.1, 1)))
                    .toArray(Detection[]::new);
            if (frame % 300 == 299) {
                plain.nowMs += 70_000;
                disturbed.nowMs += 70_000;
                disturbed.finish();
            }
            disturbed.restart(options);
            assertThat(disturbed.ids(seen)).isEqualTo(plain.ids(seen));
        }
        plain.finish();
        disturbed.finish();
        assertThat(disturbed.events).hasSizeGreaterThan(500).isEqualTo(plain.events);

        Set<Long> inside = new HashSet<>();
        Set<Long> ended = new HashSet<>();
        for (TrackEvent event : plain.events) {
            assertThat(ended.contains(event.trackId())).isFalse();
            if (event.type() == TrackEvent.Type.END) {
                ended.add(event.trackId());
            } else if (event.type() != TrackEvent.Type.LINE) {
                assertThat(
                                event.type() == TrackEvent.Type.ENTER
                                        ? inside.add(event.trackId())
                                        : inside.remove(event.trackId()))
                        .isTrue();
                assertThat(event.occupancy()).isEqualTo(inside.size());
            }
        }
        assertThat(inside).isEmpty();
    }
}
