package io.millrace.cli.watch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ViewersTest {
    @Test
    void framesAreWantedOnlyForAPageThatShowsThem() {
        Viewers viewers = new Viewers();
        Viewer page = new Viewer(960, "door");
        viewers.add(page);
        assertThat(viewers.widthWanted("door")).isEqualTo(960);
        assertThat(viewers.widthWanted("yard")).isZero();

        viewers.remove(page);

        assertThat(viewers.widthWanted("door")).isZero();
    }

    @Test
    void aPageThatDoesNotReadLosesItsOldestFramesAndGetsTheStateFirst() throws InterruptedException {
        Viewer page = new Viewer(320, null);
        for (byte number = 0; number < 100; number++) {
            byte[] frame = new byte[Viewer.MAX_WAITING_BYTES / 4];
            frame[0] = number;
            page.offerFrame("door", frame);
            page.offerState(new byte[] {number});
        }

        assertThat(page.widthWanted("door")).isZero();
        assertThat(page.take()).containsExactly(99);
        assertThat(page.take()[0]).isEqualTo((byte) 96);
    }
}
