package io.millrace.engine.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the manual's operator lists. Run the tests with {@code -Dmillrace.rewrite=true} to bring them up to date. */
public final class FormatsPage {
    private static final Path PAGE = Path.of("../docs/formats.md");

    private FormatsPage() {}

    public static synchronized void assertLists(Format format, RuleTable<?, ?> rules) throws IOException {
        String start = "<!-- " + format.name() + " -->\n";
        assertThat(PAGE).content(UTF_8).contains(start);
        String list = ("Operators: " + String.join(", ", rules.operators()).replace("_", "\\_") + ". ")
                .replaceAll("(.{1,119}) ", "$1\n");
        String page = Files.readString(PAGE)
                .replaceFirst(
                        "(?s)" + Pattern.quote(start) + ".*?<!-- end -->",
                        Matcher.quoteReplacement(start + list + "<!-- end -->"));
        if (Boolean.getBoolean("millrace.rewrite")) {
            Files.writeString(PAGE, page);
        }
        assertThat(PAGE).content(UTF_8).isEqualTo(page);
    }
}
