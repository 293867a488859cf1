package io.millrace.jobs.internal.connector;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AnsweredInputTest {
    @Test
    void withoutMarksACheckpointAnswersItsOwnInput() {
        AnsweredInput input = new AnsweredInput(false);
        input.snapshotTaken(7);
        input.snapshotTaken(8);

        assertThat(input.afterCommitOf(7)).isEqualTo(7);
    }

    @Test
    void aMarkCountsOnlyForTheSnapshotsAfterIt() {
        AnsweredInput input = new AnsweredInput(true);
        input.snapshotTaken(1);
        input.marked(1);
        assertThat(input.afterCommitOf(1)).isZero();

        input.snapshotTaken(2);
        assertThat(input.afterCommitOf(2)).isEqualTo(1);

        input.marked(3);
        input.snapshotTaken(3);
        assertThat(input.afterCommitOf(3)).isEqualTo(3);
    }

    @Test
    void theMarkOfAnAbortedCheckpointStandsForTheCompletedOneBeforeIt() {
        AnsweredInput input = new AnsweredInput(true);
        input.snapshotTaken(1);
        input.afterCommitOf(1);
        input.marked(2);
        input.snapshotTaken(3);

        assertThat(input.afterCommitOf(3)).isEqualTo(1);
    }
}
