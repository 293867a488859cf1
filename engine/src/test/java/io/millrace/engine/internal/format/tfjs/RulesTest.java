package io.millrace.engine.internal.format.tfjs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.Model;
import io.millrace.engine.internal.format.FormatsPage;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Models;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each rule against TensorFlow.js's own answers. */
class RulesTest {
    @TempDir
    Path folder;

    static List<EditableModel> cases() {
        return EditableModel.cases();
    }

    @ParameterizedTest
    @MethodSource("cases")
    void answersAsTensorFlowJsDoes(EditableModel source) throws IOException {
        expectAnswers(source, source.inputs());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void answersTheSameWhereInputsHaveDynamicLengths(EditableModel source) throws IOException {
        for (JsonNode node : source.nodes()) {
            JsonNode dims = node.at("/attr/shape/shape/dim");
            for (int i = 0; i < Math.min(dims.size() - 1, 3); i++) {
                ((ObjectNode) dims.get(i)).put("size", -1);
            }
        }
        expectAnswers(source, source.inputs());
    }

    @ParameterizedTest
    @MethodSource("cases")
    void answersTheSameWhereInputsAreStoredChannelsFirst(EditableModel source) throws IOException {
        Map<String, Tensor> inputs = new HashMap<>(source.inputs());
        for (JsonNode node : source.nodes().valueStream().toList()) {
            String name = node.get("name").asText();
            Tensor input = inputs.get(name);
            if (input != null && input.rank() > 1) {
                int rank = input.rank();
                int first = rank > 2 ? 1 : 0;
                Tensor stored = input.transpose(IntStream.range(0, rank)
                        .map(i -> i < first ? i : i == first ? rank - 1 : i - 1)
                        .toArray());
                long[] back = IntStream.range(0, rank)
                        .mapToLong(i -> i < first ? i : i == rank - 1 ? first : i + 1)
                        .toArray();
                for (int i = 0; i < rank; i++) {
                    ((ObjectNode) node.at("/attr/shape/shape/dim/" + i)).put("size", stored.length(i));
                }
                ((ObjectNode) node).put("name", name + "_stored");
                source.node(
                        name, "Transpose", name + "_stored", source.constant(name + "_order", Tensor.of(back, rank)));
                inputs.remove(name);
                inputs.put(name + "_stored", stored);
            }
        }
        expectAnswers(source, inputs);
    }

    @Test
    void theManualListsEveryRule() throws IOException {
        FormatsPage.assertLists(new TfjsFormat(), Rules.ALL);
    }

    @Test
    void everyRuleHasACase() {
        Set<String> untested = Rules.ALL.operators();
        cases().forEach(source -> source.model().findValuesAsText("op").forEach(untested::remove));

        assertThat(untested).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"a network, 5", "convolutions over time, 3"})
    void aNetworkIsTransposedOnlyOnItsWayInAndOut(String name, int convolutions) throws IOException {
        List<Node> nodes =
                Model.read(EditableModel.named(name).write(folder)).graph().nodes();

        assertThat(nodes).filteredOn(node -> node.op().equals("Transpose")).hasSize(2);
        assertThat(nodes)
                .filteredOn(node -> node.op().equals("Conv"))
                .hasSize(convolutions)
                .allMatch(conv -> conv.integers("pads").length == 4);
    }

    @Test
    void aDynamicBatchLeavesTheOtherLengthsKnown() throws IOException {
        EditableModel source = EditableModel.named("reshaping");
        ((ObjectNode) source.nodes().at("/0/attr/shape/shape/dim/0")).put("size", -1);

        assertThat(Model.read(source.write(folder)).outputs().get(1).shape()).containsExactly(-1, 12, 5);
    }

    private void expectAnswers(EditableModel source, Map<String, Tensor> inputs) throws IOException {
        Model model = Model.read(source.write(folder));
        Map<String, Tensor> actual = Models.run(model.graph(), inputs);
        Map<String, Tensor> expected = source.outputs();

        assertThat(actual.keySet()).containsExactlyElementsOf(expected.keySet());
        for (TensorSpec output : model.outputs()) {
            Tensor answer = expected.get(output.name());
            assertThat(Models.error(answer, actual.get(output.name())))
                    .as("%s for %s", output, answer)
                    .isLessThan(1e-5);
            assertThat(output.type()).as("%s", output).isEqualTo(answer.type());
            assertThat(output.accepts(answer.shape()))
                    .as("%s takes %s", output, answer)
                    .isTrue();
        }
    }
}
