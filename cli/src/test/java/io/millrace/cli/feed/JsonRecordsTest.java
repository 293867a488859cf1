package io.millrace.cli.feed;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.cli.args.InputFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonRecordsTest {
    private static final String FIRST = "{\"é\": [1.50, {\"b\": \"}\"}]}";
    private static final String SECOND = "{}";

    @ParameterizedTest
    @ValueSource(strings = {"[%s,\n %s]", "%s\r\n%s\r\n", "\uFEFF [%s,%s]\n", "%s%s"})
    void aDocumentsObjectsKeepTheirBytes(String layout) {
        assertThat(JsonRecords.objectsIn(layout.formatted(FIRST, SECOND).getBytes(UTF_8)))
                .containsExactly(FIRST.getBytes(UTF_8), SECOND.getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"{} {\"a\": ", "[{}, 1]", "[{}] {}", "7"})
    void anythingElseIsLeftToTheJob(String text) {
        assertThat(JsonRecords.objectsIn(text.getBytes(UTF_8))).containsExactly(text.getBytes(UTF_8));
        assertThat(JsonRecords.objectsIn(text.getBytes(UTF_16))).containsExactly(text.getBytes(UTF_16));
    }

    @Test
    void aBrokenLineIsOneRecordAndABlankOneIsNone(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("a.jsonl"), FIRST + "\r\n\r\n{\"a\": \n" + SECOND);
        List<String> sent = new ArrayList<>();

        JsonRecords.send(
                Source.parse(file.toString(), InputFiles.RECORDS).get(0),
                record -> sent.add(new String(record, UTF_8)));

        assertThat(sent).containsExactly(FIRST, "{\"a\": ", SECOND);
    }
}
