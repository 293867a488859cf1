package io.millrace.engine.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.awt.geom.Rectangle2D;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LabelsTest {
    private static final Box PICTURE = new Box(0, 0, 960, 540);

    private final Labels labels = new Labels(PICTURE);

    @Test
    void inACrowdNoLabelCoversAnotherOrLeavesThePicture() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 150; i++) {
            Box box = Box.around(
                    random.nextInt(960), random.nextInt(540), random.nextInt(8, 120), random.nextInt(8, 200));
            labels.add(box, "person 0.87", 0);
        }

        List<Labels.Tag> tags = labels.layOut();

        assertThat(tags).hasSizeGreaterThan(140);
        for (Labels.Tag tag : tags) {
            assertThat(tag.area().intersection(PICTURE)).isEqualTo(tag.area());
            assertThat(tags)
                    .filteredOn(other -> other.area().intersection(tag.area()).area() > 0)
                    .containsExactly(tag);
        }
    }

    @Test
    void theLatestLabelGetsTheTopLeftCorner() {
        Box box = new Box(100, 100, 400, 300);
        labels.add(box, "first", 0);
        labels.add(box, "second", 0);

        assertThat(labels.layOut())
                .hasSize(2)
                .filteredOn(tag -> tag.area().x1() == 100 && tag.area().y2() == 100)
                .extracting(Labels.Tag::text)
                .containsExactly("second");
    }

    @Test
    void aSmallBoxGetsSmallLettersAndNoScore() {
        labels.add(new Box(500, 100, 520, 140), "person 0.50", 0);
        labels.add(new Box(100, 100, 400, 400), "person 0.90", 0);

        List<Labels.Tag> tags = labels.layOut();

        assertThat(tags).extracting(Labels.Tag::text).containsExactly("person 0.90", "person");
        assertThat(tags.get(1).size()).isLessThan(0.7 * tags.get(0).size());
    }

    /** Roboto's capitals are 1456 of its 2048 units high, and its x is 1082. */
    @Test
    void lettersHaveLowerCaseAndAccents() {
        assertThat(bounds("X").getMinY()).isCloseTo(-1456, within(1.0));
        assertThat(bounds("x").getMinY()).isCloseTo(-1082, within(1.0));
        assertThat(bounds("\u00e9").getMinY()).isLessThan(bounds("e").getMinY() - 300);
        assertThat(bounds("e\u0301")).isEqualTo(bounds("\u00e9"));
        assertThat(bounds("\u0416")).isNotEqualTo(bounds("?"));
        assertThat(bounds("\u732b")).isEqualTo(bounds("?"));
    }

    private static Rectangle2D bounds(String text) {
        return Typeface.ROBOTO.outline(text, 2048, 0, 0).getBounds2D();
    }
}
