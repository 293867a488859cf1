package io.millrace.engine.internal.format.coreml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.engine.Engine;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.engine.testing.Damage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompiledModelTest {
    /** The older spelling, in which every scalar is a tensor. It gives {@code y = max(x, 1) * w}. */
    private static final String OLDER =
            """
            program(1.0)
            [buildInfo = dict<tensor<string, []>, tensor<string, []>>({{"coremlc-version", "3500.32.1"}})]
            {
                func main<ios16>(tensor<fp16, [1, 2]> x) {
                    tensor<fp16, [2]> w = const()[name = tensor<string, []>("a \\"]\\" name"), val = tensor<fp16, [2]>\
            (BLOBFILE(path = tensor<string, []>("@model_path/weights/weight.bin"), offset = tensor<uint64, []>(64)))];
                    tensor<fp16, []> top = const()[val = tensor<fp16, []>(inf)];
                    tensor<fp16, [1, 2]> clipped = clip(alpha = tensor<fp16, []>(0x1p+0), beta = top, x = x);
                    tensor<fp16, [1, 2]> y = mul(x = clipped, y = w)[name = tensor<string, []>("y")];
                } -> (y);
            }
            """;

    @TempDir
    Path folder;

    @Test
    void computesHalfPrecisionBlobsAndInputsInSinglePrecision() throws IOException {
        Model model = Model.read(compiled(OLDER));

        assertThat(model.inputs()).containsExactly(TensorSpec.of("x", DataType.FLOAT32, 1, 2));
        assertThat(run(model, 0.5f, 100_000).floats()).containsExactly(1.5f, -200_000);
    }

    @Test
    void readsTextWithAByteOrderMarkAndWindowsLineEnds() throws IOException {
        Model model = Model.read(compiled("\uFEFF" + OLDER.replace("\n", "\r\n")));

        assertThat(run(model, 2, 2).floats()).containsExactly(3, -4);
    }

    @Test
    void cutsAtTheProgramsOwnVariables() throws IOException {
        Model part = Model.read(compiled(OLDER)).cut(List.of(), List.of("clipped"));

        assertThat(run(part, 0.5f, 3).floats()).containsExactly(1, 3);
    }

    @Test
    void leavesAFlexibleAxisDynamicPastItsUpperBound() throws IOException {
        Model model = Model.read(
                compiled(
                        """
                program(1.3) {
                func main<ios18>(tensor<fp32, [1, ?]> x) [FlexibleShapeInformation = tuple<tuple<string, dict<string, \
                list<tensor<int32, [2]>, ?>>>>((("RangeDims", {{"x", [[1, 1], [1, 2]]}})))] {
                tensor<fp32, [1, 2]> tail = const()[val = tensor<fp32, [1, 2]>([[-0x1.8p-1, 0x1.4p+3]])];
                tensor<fp32, [1, ?]> y = concat(axis = int32(-1), interleave = bool(false), values = (x, tail));
                } -> (y);
                }
                """));

        assertThat(run(model, 1, 2, 3).floats()).containsExactly(1, 2, 3, -0.75f, 10);
    }

    @Test
    void readsALoopsBlocks() throws IOException {
        Model model = Model.read(
                main(
                        """
                int32 n, tensor<fp32, [1, 2]> y = while_loop(loop_vars = (int32(0), x))
                    (int32 i, tensor<fp32, [1, 2]> a) { bool more = less(x = i, y = int32(3)); } -> (more)
                    (int32 j, tensor<fp32, [1, 2]> b) {
                        int32 next = add(x = j, y = int32(1));
                        tensor<fp32, [1, 2]> twice = add(x = b, y = b);
                    } -> (next, twice);
                """));

        assertThat(run(model, 1, 2).floats()).containsExactly(8, 16);
    }

    @Test
    void takesAClassifiersLabels() throws IOException {
        Model model = Model.read(
                main(
                        """
                string y, dict<string, fp64> all = classify(classes = list<string, 2>(["a, b", "c"]), probabilities = x);
                """));

        assertThat(model.labels()).containsExactly("a, b", "c");
        assertThat(run(model, 0.2f, 0.8f).longs()).containsExactly(1);
    }

    @Test
    void takesPicturesAndMetadataFromTheCompiledDescription() throws IOException {
        Wire.Description.Builder description = Wire.Description.newBuilder();
        description
                .addInputBuilder()
                .setName("x")
                .getKindBuilder()
                .getImageBuilder()
                .setColourSpace(10);
        description.getMetadataBuilder().putUserDefined("task", "detect");
        byte[] message = description.build().toByteArray();
        ByteBuffer file = ByteBuffer.allocate(83 + message.length).order(ByteOrder.LITTLE_ENDIAN);
        file.position(28).putLong(7).put("generic".getBytes(UTF_8));
        file.position(75).putLong(message.length).put(message);
        Files.write(compiled(OLDER).resolve("coremldata.bin"), file.array());

        assertThat(Model.read(folder).metadata()).isEqualTo(Map.of("millrace.pixels", "grey", "task", "detect"));
    }

    @Test
    void listsAllThatIsUnsupportedAtOnce() throws IOException {
        assertRefused(
                main(
                        """
                tensor<fp32, [1, 2]> noise = random_normal(shape = tensor<int32, [2]>([1, 2]));
                tensor<fp32, [1, 2]> odd = gelu(mode = string("CUBIC"), x = noise);
                write_state(data = odd, input = x);
                tensor<fp32, [1, 2]> y = elu(alpha = x, x = odd);
                """),
                "random_normal (node 'noise')",
                "gelu with mode 'CUBIC' (node 'odd')",
                "write_state",
                "elu with a computed 'alpha' (node 'y')");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
            fp32 y = relu(x = x)                         | line 3 of the program: expected ';', but found }
            fp32 y = relu(x = z);                        | the tensor 'z', which nothing writes
            fp32 y = add(x = x);                         | add node 'y' is malformed: it has no 'y'
            fp32 y = add(x = x, y = fp32(one));          | 'one' is not a number
            fp32 y = add(x = x, y = fp8e5m2(1));         | constants of type fp8e5m2 are not supported
            fp32 y = add(x = x, y = tensor<fp32, [3]>([1, 2]));           | float32[3] has 2 values
            fp32 y = add(x = x, y = tensor<fp32, [99999, 99999]>([1]));   | past the limit
            fp32 y = fill(shape = tensor<int32, [2]>([99999, 99999]));    | past the limit
            fp32 y = fill(shape = tensor<int32, [2]>([9999, 9999]));      | past the limit
            fp32 y = constexpr_sparse_to_dense(shape = tensor<int32, [2]>([99999, 99999]));         | past the limit
            fp32 y = const(val = fp32(BLOBFILE(path = string("@model_path/../w"), offset = int32(0)))); | outside
            fp32 y = const(val = fp32(BLOBFILE(path = string("/w"), offset = int32(0))));               | outside
            """)
    void saysWhatIsWrongWithAnOperation(String operation, String message) throws IOException {
        assertRefused(main(operation), message);
    }

    @ParameterizedTest
    @CsvSource({
        "fp32 y = cond(), { fp32 y = cond()",
        "fp32 y = const(val = string, (",
        "fp32 y = const(val =, fp32(BLOBFILE(path ="
    })
    void refusesDeepNesting(String start, String level) throws IOException {
        assertRefused(main(start + level.repeat(100_000)), "past the limit of 64");
    }

    @Test
    void refusesLoopsInConditionsWhichWouldExpandExponentially() throws IOException {
        String opening = "bool y = while_loop(loop_vars = bool(true)) (bool a) {";
        String closing = "} -> (y) (bool b) {} -> (b);";

        assertRefused(
                main(opening.repeat(50) + "bool y = identity(x = a);" + closing.repeat(50)),
                "while_loop with a loop in its condition");
    }

    @Test
    void readsAStringThatNeverEndsOnlyOnce() throws IOException {
        assertRefused(compiled("program(1.3) [" + "\\\"".repeat(1_000_000)), "expected ']', but the text ends");
    }

    @Test
    void namesAWeightFileThatIsSwappedShortOrMissing() throws IOException {
        assertRefused(compiled(OLDER.replace("fp16, [2]", "fp16, [1]")), Cases.WEIGHTS, "belongs to another model");
        Files.delete(compiled(OLDER).resolve(Cases.WEIGHTS));
        assertRefused(folder, "'" + Cases.WEIGHTS + "' is missing");
        Files.write(folder.resolve(Cases.WEIGHTS), new byte[70]);
        assertRefused(folder, Cases.WEIGHTS, "cut off");
    }

    @ParameterizedTest
    @CsvSource({
        "model.espresso.net, older neural-network type",
        "model0/coremldata.bin, give the .mlpackage",
        "weights/weight.bin, the file 'model.mil' is missing"
    })
    void saysWhatToDoWithACompiledModelThatHasNoProgram(String file, String advice) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), "data");
        Files.writeString(folder.resolve("coremldata.bin"), "data");

        assertRefused(folder, advice);
    }

    @Test
    void damagedTextGivesAModelOrARefusal() throws IOException {
        Damage.expectModelOrRefusal(compiled(OLDER), folder.resolve("model.mil"), 300);
    }

    private Path main(String operations) throws IOException {
        return compiled("program(1.3) { func main<ios18>(tensor<fp32, [1, 2]> x) {\n" + operations + "\n} -> (y); }");
    }

    /** Beside the text lies one blob, of the halves 1.5 and -2. */
    private Path compiled(String text) throws IOException {
        ByteBuffer blob = ByteBuffer.allocate(132).order(ByteOrder.LITTLE_ENDIAN);
        blob.position(64).putInt(0xDEADBEEF).putInt(1).putLong(4).putLong(128);
        blob.position(128).putShort((short) 0x3e00).putShort((short) 0xc000);
        Files.createDirectories(folder.resolve("weights"));
        Files.write(folder.resolve(Cases.WEIGHTS), blob.array());
        Files.writeString(folder.resolve("model.mil"), text);
        return folder;
    }

    private static Tensor run(Model model, float... x) {
        try (Engine engine = model.load()) {
            return engine.run(Map.of("x", Tensor.of(x, 1, x.length)))
                    .get(model.outputs().get(0).name());
        }
    }

    private static void assertRefused(Path model, String... parts) {
        assertThatThrownBy(() -> Model.read(model))
                .isInstanceOf(ModelException.class)
                .hasMessageContainingAll(parts);
    }
}
