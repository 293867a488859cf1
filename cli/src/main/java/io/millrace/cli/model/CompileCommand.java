package io.millrace.cli.model;

import io.millrace.cli.args.ModelArgument;
import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.Model;
import io.millrace.engine.internal.store.EngineFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "compile",
        description = "Writes a model's engine file: one portable, checksummed file that every command and job takes.",
        footer = {
            "  millrace compile yolov8n.onnx -o yolov8n.millrace",
            "  millrace compile yolov8n.onnx --int8 --calibrate photos/ -o yolov8n-int8.millrace",
            "  millrace compile voice.onnx --from latents -o decoder.millrace"
        })
public final class CompileCommand implements Callable<Integer> {
    @Mixin
    private ModelArgument source = new ModelArgument();

    @Option(
            names = {"-o", "--output"},
            required = true,
            paramLabel = "X.millrace",
            description = "The file to write.")
    private Path output = Path.of("");

    @Option(
            names = "--from",
            split = ",",
            paramLabel = "TENSOR",
            description = "Cut the graph: these tensors become inputs.")
    private List<String> from = new ArrayList<>();

    @Option(
            names = "--to",
            split = ",",
            paramLabel = "TENSOR",
            description = "Cut the graph: these tensors become the outputs.")
    private List<String> to = new ArrayList<>();

    @ArgGroup(exclusive = false, heading = "Quantising:%n")
    private @Nullable Int8Options int8;

    @Mixin
    private TaskOptions options = new TaskOptions();

    @Override
    public Integer call() throws IOException {
        String name = String.valueOf(output.getFileName());
        if (Files.isDirectory(output) || (Files.exists(output) && !name.endsWith(EngineFile.EXTENSION))) {
            throw new CommandFailure(
                    output + " exists and is not an engine file; give a name that ends in " + EngineFile.EXTENSION);
        }
        if (int8 == null && !options.pairs(List.of()).isEmpty()) {
            throw new CommandFailure(
                    "the task's settings serve only --int8; an engine file leaves them to the job file");
        }
        Model model = source.read();
        if (!from.isEmpty() || !to.isEmpty()) {
            model = model.cut(from, to);
        }
        if (int8 != null) {
            model = int8.quantise(model, options);
        }
        model.save(output);
        Terminal.note("Wrote " + output + " (" + Terminal.size(Files.size(output)) + "), " + model.id());
        return 0;
    }
}
