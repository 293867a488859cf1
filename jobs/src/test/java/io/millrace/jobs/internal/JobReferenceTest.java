package io.millrace.jobs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Run with {@code -Dmillrace.rewrite=true} after a setting has changed. */
class JobReferenceTest {
    @Test
    void theCommittedSchemaFollowsTheDefinitions() throws IOException {
        expect(Path.of("../config/job.schema.json"), JobReference.schema());
    }

    @Test
    void theReferencePageFollowsTheDefinitions() throws IOException {
        Path page = Path.of("../docs/job-file.md");
        expect(page, JobReference.page(Files.readString(page)));
    }

    @Test
    void everyKeyIsDefinedOnceAndHasADescriptionAndADefaultOfItsType() {
        Settings nothing = Settings.read(Job.known(), null, List.of());

        assertThat(Job.known()).extracting(Setting::key).doesNotHaveDuplicates();
        assertThat(Job.known()).allSatisfy(setting -> {
            assertThat(setting.description()).endsWith(".").doesNotContain("|");
            assertThat(nothing.find(setting).isPresent()).isEqualTo(setting.defaultText() != null);
        });
    }

    private static void expect(Path file, String fresh) throws IOException {
        if (Boolean.getBoolean("millrace.rewrite")) {
            Files.writeString(file, fresh);
        }
        assertThat(file)
                .as("stale; run this test with -Dmillrace.rewrite=true")
                .usingCharset(UTF_8)
                .hasContent(fresh);
    }
}
