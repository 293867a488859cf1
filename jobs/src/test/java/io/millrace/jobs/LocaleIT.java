package io.millrace.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.internal.demo.Scene;
import io.millrace.jobs.testing.Records;
import io.millrace.jobs.testing.TestJob;
import io.millrace.local.KafkaAndFlink;
import java.util.Locale;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On a cluster the locale is not ours to set. Turkish has a dotless i, and Arabic has digits of its own. */
class LocaleIT {
    @RegisterExtension
    static final KafkaAndFlink LOCAL = new KafkaAndFlink();

    private final Locale before = Locale.getDefault();

    @AfterEach
    void restoreTheLocale() {
        Locale.setDefault(before);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tr-TR", "ar-EG"})
    void aJobGivesTheSameRecords(String locale) throws Exception {
        TestJob job = TestJob.of(LOCAL, "detect", "builtin:shapes").with("kafka.startup-mode=earliest-offset");
        Scene scene = Scene.draw(5);
        LOCAL.send(job.input(), "good", scene.jpeg());
        LOCAL.send(job.input(), "bad", new byte[100]);

        Locale.setDefault(Locale.forLanguageTag(locale));
        job.start();

        Records.expectShapesOf(
                scene, Records.json(LOCAL.await(job.output(), 1).get(0).value()));
        assertThat(Records.headers(LOCAL.await(job.deadLetters(), 1).get(0).headers()))
                .containsEntry("millrace.error.kind", "unsupported-format")
                .allSatisfy((name, value) -> assertThat(name + value).isASCII());
    }
}
