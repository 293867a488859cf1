package io.millrace.operators;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.runtime.util.EnvironmentInformation;

/** The savepoints that earlier versions wrote, all of them on Flink 2. */
final class StoredSavepoints {
    private StoredSavepoints() {}

    /** One that was just written, and then those in a folder. Flink 1.20 cannot read the latter, and so gets none. */
    static List<Path> after(Path fresh, Path folder) throws IOException {
        List<Path> savepoints = new ArrayList<>(List.of(fresh));
        if (!EnvironmentInformation.getVersion().startsWith("1.")) {
            try (Stream<Path> stored = Files.list(folder)) {
                stored.forEach(savepoints::add);
            }
            assertThat(savepoints).hasSizeGreaterThan(1);
        }
        return savepoints;
    }
}
