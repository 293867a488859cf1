package io.millrace.cli.model;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.ModelArgument;
import io.millrace.cli.args.OptimizeOption;
import io.millrace.cli.args.Positive;
import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.chunked.TensorRoles;
import io.millrace.engine.internal.support.AtomicFile;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "infer",
        description = "Runs a model on raw tensors, under the source format's names.",
        footer = "  millrace infer model.xml --input in.npz --output out.npz")
public final class InferCommand implements Callable<Integer> {
    @Mixin
    private ModelArgument source = new ModelArgument();

    @Option(
            names = "--input",
            required = true,
            paramLabel = "IN.npz",
            description = "The inputs by name; a .npy will do for a single one.")
    private Path input = Path.of("");

    @Option(names = "--output", required = true, paramLabel = "OUT.npz", description = "Where to write every output.")
    private Path output = Path.of("");

    @Mixin
    private OptimizeOption optimize = new OptimizeOption();

    @Option(
            names = "--chunk",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "Stream the input N time steps at a time, and join the output.")
    private @Nullable Integer chunk;

    @Override
    public Integer call() throws IOException {
        refuseToReplace(input, "the input");
        refuseToReplace(Path.of(source.location()), "the model");
        try {
            Map<String, Tensor> inputs =
                    Npz.read(InputFiles.read(input, Limits.DEFAULT.maxTensorBytes()), Limits.DEFAULT);
            byte[] npz = Npz.write(run(source.read(), inputs));
            AtomicFile.write(output, out -> out.write(npz));
            return 0;
        } catch (RecordException e) {
            throw new CommandFailure(input + ": " + e.getMessage(), e);
        }
    }

    private void refuseToReplace(Path file, String what) throws IOException {
        if (Files.exists(file) && Files.exists(output) && Files.isSameFile(file, output)) {
            throw new CommandFailure(output + " is " + what + "; give --output another name");
        }
    }

    private Map<String, Tensor> run(Model model, Map<String, Tensor> inputs) {
        EngineOptions options = EngineOptions.DEFAULT.withOptimize(optimize.level());
        if (chunk != null) {
            try (ChunkRunner chunks =
                    new ChunkRunner(model, TensorRoles.of(model, Map.of(), 0), options, Limits.DEFAULT)) {
                return chunks.infer(inputs, chunk);
            }
        }
        try (Engine engine = model.load(options)) {
            return engine.run(inputs);
        }
    }
}
