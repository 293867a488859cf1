package io.millrace.tasks.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final Setting<Map<String, List<List<Double>>>> SHAPES = Setting.optional(
            "shapes",
            ValueType.number().list().list().where("points", points -> true).byName("named points"),
            "none",
            "");

    @TempDir
    Path folder;

    @Test
    void aMapTakesAnyNamesAndListsOfListsFromTheFileAndFromPairs() throws IOException {
        Settings settings =
                read("shapes:\n  Tür 1: {a.b: [[1, 2], [3, 4.5]]}\n  block:\n    - [5, 6]\n", "shapes.c=[[7,8],[9,0]]");

        assertThat(settings.problems()).isEmpty();
        assertThat(settings.isSet(SHAPES)).isTrue();
        assertThat(settings.properties(SHAPES))
                .hasToString("{Tür 1.a.b=[[1.0, 2.0], [3.0, 4.5]], block=[[5.0, 6.0]], c=[[7.0, 8.0], [9.0, 0.0]]}");
    }

    @Test
    void anEmptyPairRemovesANameWithAllUnderIt() throws IOException {
        String typed = "shapes: {a: {b: [[1]]}, ab: [[2]]}";

        assertThat(read(typed, "shapes.a=").properties(SHAPES)).containsOnlyKeys("ab");
        assertThat(read(typed, "shapes=").isSet(SHAPES)).isFalse();
    }

    @Test
    void aWrongValueInAMapIsNamedByItsKeyAndLine() throws IOException {
        assertThat(read("shapes:\n  a: [[1, x]]").problems())
                .singleElement()
                .asString()
                .endsWith("job.yaml:2: shapes.a must be points, not '[[1, x]]'");
    }

    private Settings read(String typed, String... pairs) throws IOException {
        return Settings.read(List.of(SHAPES), Files.writeString(folder.resolve("job.yaml"), typed), List.of(pairs));
    }
}
