package io.millrace.engine.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
    @Test
    void deletesOnlyTheFilesFromBeforeTheLimit(@TempDir Path folder) throws IOException {
        Instant limit = Instant.parse("2026-01-01T00:00:00Z");
        Path old = Files.setLastModifiedTime(
                Files.createFile(folder.resolve("old")), FileTime.from(limit.minusSeconds(9)));
        Path recent = Files.setLastModifiedTime(
                Files.createFile(folder.resolve("recent")), FileTime.from(limit.plusSeconds(9)));

        Cache.deleteOlder(folder, limit);

        assertThat(old).doesNotExist();
        assertThat(recent).exists();
    }
}
