package io.millrace.cli.args;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InputFilesTest {
    @TempDir
    Path folder;

    @Test
    void numberedFilesComeInTheOrderOfTheirNumbers() throws IOException {
        List<String> names = List.of("a-2.ts", "a-9.ts", "a-010.ts", "a-11.ts", "a-100.ts", "b-1.ts");
        for (String name : names) {
            Files.createFile(folder.resolve(name));
        }

        assertThat(InputFiles.VIDEOS.expand(List.of(folder)))
                .map(file -> file.getFileName().toString())
                .isEqualTo(names);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rtsp://admin:secret@door/live", "admin:secret@door", "door/video.cgi?user=a&pwd=secret"})
    void anAddressInPlaceOfAFileIsNotRepeated(String address) {
        assertThatThrownBy(() -> InputFiles.PICTURES.expand(List.of(Path.of(address))))
                .hasMessageContaining("is not a file")
                .hasMessageNotContaining("secret");
    }
}
