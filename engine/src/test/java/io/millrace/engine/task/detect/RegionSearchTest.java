package io.millrace.engine.task.detect;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Placement;
import io.millrace.engine.internal.task.FrameChange;
import io.millrace.engine.task.Step;
import io.millrace.engine.testing.Pictures;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RegionSearchTest {
    private static final Box WHOLE = new Box(0, 0, 640, 640);
    private static final Placement FULL = new Placement(640, 640, WHOLE, WHOLE);
    private static final Candidate BUS = new Candidate(5, 0.9, new Box(100, 100, 600, 500));

    /** The window is 96 pixels wide, so a box from 0 is cut off by it. */
    @ParameterizedTest
    @CsvSource({"5, 0, false", "5, 10, true", "0, 0, true", "0, 10, false"})
    void whatAWindowFindsOnAParkedBusIsAPieceOfItOrNewOrInDoubt(int classId, int left, boolean needsFullRun) {
        Picture picture = Pictures.of(640, 640, (x, y) -> 0);
        Candidate inWindow = new Candidate(classId, 0.8, new Box(left, 10, 80, 80));
        RegionSearch search = new RegionSearch(
                (any, placement) -> new Step.Done<>(List.of(placement.equals(FULL) ? BUS : inWindow)),
                Suppression.none(0.25));
        search.find(picture, FULL, new FrameChange(picture, 1, List.of()));
        FrameChange change = new FrameChange(picture, 2, List.of(new Box(320, 320, 336, 336)));

        List<Candidate> found = ((Step.Done<List<Candidate>>) search.find(picture, FULL, change)).answer();

        assertThat(change.searched().isEmpty()).isEqualTo(needsFullRun);
        assertThat(found).filteredOn(one -> one.classId() == BUS.classId()).containsExactly(BUS);
        assertThat(found).hasSize(classId == BUS.classId() || needsFullRun ? 1 : 2);
    }
}
