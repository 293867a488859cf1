package io.millrace.engine.internal.format.openvino;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Model;
import io.millrace.engine.internal.format.FormatsPage;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RulesTest {
    private static final double TOLERANCE = 1e-5;

    static Set<String> cases() {
        return Cases.names();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void answersAsOpenVinoDoes(String name, @TempDir Path folder) throws IOException {
        Model model = Model.read(Cases.write(name, folder));
        Map<String, Tensor> actual = Models.run(model.graph(), Cases.arrays(name, "input.npz"));
        Map<String, Tensor> expected = Cases.arrays(name, "expected.npz");

        assertThat(actual.keySet()).containsExactlyElementsOf(expected.keySet());
        expected.forEach((output, wanted) -> {
            Tensor got = requireNonNull(actual.get(output));
            assertThat(got.type()).isEqualTo(wanted.type());
            assertThat(Models.error(wanted, got))
                    .as("%s: %s against %s", name, got, wanted)
                    .isLessThan(TOLERANCE);
        });
    }

    @Test
    void theManualListsEveryRule() throws IOException {
        FormatsPage.assertLists(new OpenVinoFormat(), Rules.ALL);
    }

    @Test
    void everyRuleHasACase() {
        Pattern layer = Pattern.compile("<layer [^>]*type=\"(\\w+)\"");
        Set<String> untested = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        untested.addAll(Rules.ALL.operators());
        for (String name : Cases.names()) {
            layer.matcher(Cases.xml(name)).results().forEach(found -> untested.remove(found.group(1)));
        }
        assertThat(untested).isEmpty();
    }
}
