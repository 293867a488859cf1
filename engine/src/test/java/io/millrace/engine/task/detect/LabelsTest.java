package io.millrace.engine.task.detect;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Model;
import io.millrace.engine.internal.task.LabelFile;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelsTest {
    private static final Model MODEL = Models.of(Models.scaling(1));

    @TempDir
    Path folder;

    static Stream<List<String>> cocoLists() {
        List<String> ninety = Coco.withGaps(Coco.NAMES);
        return Stream.of(
                Coco.NAMES,
                ninety,
                joined(List.of("background"), Coco.NAMES),
                joined(List.of("???"), ninety),
                joined(ninety, List.of("hair brush")));
    }

    @ParameterizedTest(name = "list {index}")
    @MethodSource("cocoLists")
    void everyCocoListNamesBothNumberings(List<String> lines) {
        assertThat(Stream.of(0, 11, 16, 79).map(ClassNames.of(MODEL, lines, 0, 80)::of))
                .containsExactly("person", "stop sign", "dog", "toothbrush");
        for (int count : List.of(90, ClassNames.UNKNOWN_COUNT)) {
            assertThat(Stream.of(1, 13, 18, 90).map(ClassNames.of(MODEL, lines, 1, count)::of))
                    .containsExactly("person", "stop sign", "dog", "toothbrush");
        }
    }

    @Test
    void namesAMismatch() {
        assertThatThrownBy(() -> ClassNames.of(MODEL, Coco.NAMES, 0, 3))
                .hasMessageContainingAll("3 classes", "80 labels");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "cat\nsea lion",
                "\uFEFFcat\r\nsea lion\r\n\r\n",
                "# pets\n\n cat \t\rsea lion\r",
                "0 cat\n1  sea lion\n",
                "1: cat\n2: sea lion\n",
                "item {\n name: '/m/2'\n id: 2\n display_name: \"sea lion\"\n}\nitem { id: 1 name: 'cat' }"
            })
    void readsAFileAsPeopleSaveIt(String text) throws IOException {
        assertThat(LabelFile.read(Files.writeString(folder.resolve("labels"), text)))
                .containsExactly("cat", "sea lion");
    }

    @Test
    void keepsNamesThatBeginWithANumber() throws IOException {
        assertThat(LabelFile.read(Files.writeString(folder.resolve("labels"), "20 km/h\n30 km/h")))
                .containsExactly("20 km/h", "30 km/h");
        assertThat(LabelFile.read(Files.writeString(folder.resolve("labels"), "1 euro\n2 euro")))
                .containsExactly("1 euro", "2 euro");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "data.yaml|path: pets\nnames:\n  1: no\n  0: sea lion\n",
                "data.yml|nc: 2\r\nnames: ['sea lion', no]",
                "labels.json|\uFEFF[\n\t\"sea lion\",\n\t\"no\"\n]",
                "config.json|{\"id2label\": {\"1\": \"no\", \"0\": \"sea lion\"}}",
                "index.json|{\"0\": [\"n01\", \"sea lion\"], \"1\": [\"n02\", \"no\"]}"
            })
    void readsYamlAndJson(String nameAndText) throws IOException {
        String[] parts = nameAndText.split("\\|", -1);

        assertThat(LabelFile.read(Files.writeString(folder.resolve(parts[0]), parts[1])))
                .containsExactly("sea lion", "no");
    }

    @Test
    void refusesJsonThatHoldsOtherThings() throws IOException {
        Path file = Files.writeString(folder.resolve("labels.json"), "{\"cat\": 0, \"dog\": 1}");

        assertThatThrownBy(() -> LabelFile.read(file)).hasMessageContaining("names by number");
    }

    @Test
    void saysWhyAFileCannotBeUsed() throws IOException {
        Path file = folder.resolve("labels");
        assertThatThrownBy(() -> LabelFile.read(file)).hasMessage(file + ": no such file");
        Files.writeString(file, "\n");
        assertThatThrownBy(() -> LabelFile.read(file)).hasMessageContaining("no labels");
        Files.writeString(file, "cat", UTF_16);
        assertThatThrownBy(() -> LabelFile.read(file)).hasMessageContaining("UTF-8");
    }

    private static List<String> joined(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
