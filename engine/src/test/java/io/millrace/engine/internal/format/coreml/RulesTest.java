package io.millrace.engine.internal.format.coreml;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Engine;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.internal.format.FormatsPage;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RulesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource("io.millrace.engine.internal.format.coreml.Cases#names")
    void givesTheReferenceAnswersInTheShapesThatItDeclares(String name) throws IOException {
        Model model = Model.read(Cases.unpack(name, folder));
        Map<String, Tensor> expected = arrays("expected.npz");
        try (Engine engine = model.load()) {
            Map<String, Tensor> actual = engine.run(arrays("input.npz"));
            assertThat(actual).containsOnlyKeys(expected.keySet());
            SoftAssertions.assertSoftly(softly -> model.outputs().forEach(output -> {
                Tensor wanted = expected.get(output.name());
                softly.assertThat(Models.error(wanted, actual.get(output.name())))
                        .as("%s", output)
                        .isLessThan(1e-5);
                softly.assertThat(output.accepts(wanted.shape()))
                        .as("%s fits %s", output, wanted)
                        .isTrue();
            }));
        }
    }

    @Test
    void theManualListsEveryRule() throws IOException {
        FormatsPage.assertLists(new CoreMlFormat(), Rules.ALL);
    }

    @Test
    void everyRuleHasACase() throws IOException {
        Set<String> tested = new TreeSet<>();
        for (String name : Cases.names()) {
            Wire.Model.parseFrom(Files.readAllBytes(Cases.unpack(name, folder.resolve(name))))
                    .getProgram()
                    .getFunctionMap()
                    .values()
                    .forEach(function -> function.getBodyOrThrow(function.getOpset())
                            .getOperationList()
                            .forEach(operation -> tested.add(operation.getType())));
        }
        assertThat(Rules.ALL.operators()).isSubsetOf(tested);
    }

    @Test
    void keepsOnlyTheThresholdThatChangesAHardSwish() throws IOException {
        assertThat(Model.read(Cases.unpack("hard_swish", folder)).graph().nodes())
                .map(Node::op)
                .containsOnlyOnce("Where");
    }

    private Map<String, Tensor> arrays(String file) throws IOException {
        return Npz.read(Files.readAllBytes(folder.resolve(file)), Limits.DEFAULT);
    }
}
