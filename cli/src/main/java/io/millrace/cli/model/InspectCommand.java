package io.millrace.cli.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.args.ModelArgument;
import io.millrace.cli.args.Positive;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.Streaming;
import io.millrace.engine.internal.analysis.Cost;
import io.millrace.engine.internal.graph.Graph;
import io.millrace.engine.internal.graph.Node;
import io.millrace.engine.task.fields.FieldsTask;
import io.millrace.engine.tensor.TensorSpec;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "inspect",
        description =
                "Describes a model: format, inputs, outputs, operators, cost, family, and the memory that it needs.",
        footer = {"  millrace inspect yolov8n.onnx", "  millrace inspect 6drepnet.xml --slots 4 --json"})
public final class InspectCommand implements Runnable {
    private static final int LABELS_SHOWN = 8;

    @Mixin
    private ModelArgument source = new ModelArgument();

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    @Option(
            names = "--slots",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "The TaskManager's slots, for the memory settings (default: 1).")
    private int slots = 1;

    @Option(
            names = "--video",
            paramLabel = "WxH",
            converter = FrameSize.Converter.class,
            description = "The largest frame of a job on video, whose decoder the memory settings then cover.")
    private @Nullable FrameSize video;

    private final ObjectNode facts = ResultJson.object();
    private final List<String> lines = new ArrayList<>();

    @Override
    public void run() {
        Model model = source.read();
        facts.put("format", model.format()).put("model", model.id());
        line("Format", model.format());
        line("Model", model.id());
        signature("Input", model.inputs(), facts.putArray("inputs"));
        signature("Output", model.outputs(), facts.putArray("outputs"));
        example(model);
        operators(model.graph());
        facts.put("sizeBytes", model.graph().weightBytes());
        line("Weights", Terminal.size(model.graph().weightBytes()));
        family(model);
        ChunkRunner.describe(model).ifPresent(this::streaming);
        cost(model);
        Terminal.result(json ? facts.toPrettyString() : String.join("\n", lines));
    }

    private void signature(String title, List<TensorSpec> specs, ArrayNode array) {
        for (TensorSpec spec : specs) {
            ObjectNode entry = array.addObject()
                    .put("name", spec.name())
                    .put("type", spec.type().toString());
            if (spec.rank() >= 0) {
                Arrays.stream(spec.shape()).forEach(entry.putArray("shape")::add);
            }
            line(title, spec.toString());
        }
    }

    /** A record for `task: tensor` with `kafka.format: json`. */
    private void example(Model model) {
        FieldsTask.exampleRecord(model).ifPresent(record -> {
            JsonNode example = new ObjectMapper().valueToTree(record);
            facts.set("exampleRecord", example);
            line("Record", example.toString());
        });
    }

    private void operators(Graph graph) {
        ObjectNode counts = facts.putObject("operators");
        graph
                .andSubgraphs()
                .flatMap(part -> part.nodes().stream())
                .collect(Collectors.groupingBy(Node::op, TreeMap::new, Collectors.counting()))
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEach(count -> counts.put(count.getKey(), count.getValue()));
        line(
                "Operators",
                counts.propertyStream()
                        .map(count -> count.getKey() + " " + count.getValue())
                        .collect(Collectors.joining(", ")));
    }

    private void family(Model model) {
        Optional<PictureTaskType<?>> task = TaskTypes.recognise(model);
        Optional<String> family = task.flatMap(type -> type.familyOf(model));
        facts.put("family", family.orElse(null));
        line("Family", family.orElse("not recognised"));
        facts.put("task", task.map(TaskType::name).orElse(null));
        task.ifPresent(type -> line("Task", type.name()));
        List<String> labels = model.labels();
        labels.forEach(facts.putArray("labels")::add);
        if (!labels.isEmpty()) {
            line(
                    "Labels",
                    labels.size() + ": " + String.join(", ", labels.subList(0, Math.min(labels.size(), LABELS_SHOWN)))
                            + (labels.size() > LABELS_SHOWN ? ", ..." : ""));
        }
    }

    private void streaming(Streaming streaming) {
        facts.putObject("streaming")
                .put("way", streaming.way().name().toLowerCase(Locale.ROOT))
                .put("delaySamples", streaming.delaySamples())
                .put("stateBytes", streaming.stateBytes())
                .put("detail", streaming.detail());
        boolean held = streaming.way() == Streaming.Way.HOLD;
        line("Streaming", streaming.toString());
        line("Delay", held ? "until the utterance ends" : streaming.delaySamples() + " samples");
        line("State", (held ? "up to " : "") + Terminal.size(streaming.stateBytes()) + " a stream");
    }

    private void cost(Model model) {
        Cost cost = Cost.of(model.graph(), EngineOptions.DEFAULT);
        String bound = cost.complete() ? "" : "at least ";
        facts.put("flops", cost.flops()).put("costIsLowerBound", !cost.complete());
        line(
                "Arithmetic",
                cost.complete() || cost.flops() >= 1e6
                        ? String.format(Locale.ROOT, "%s%.3f GFLOP", bound, (double) cost.flops() / 1e9)
                        : "depends on the lengths of the inputs");
        cost.rewrites().forEach(facts.putArray("rewrites")::add);
        facts.put("loadedWeightBytes", cost.weightBytes());
        if (!cost.rewrites().isEmpty()) {
            line(
                    "Rewrites",
                    String.join(", ", cost.rewrites()) + "; the weights then take "
                            + Terminal.size(cost.weightBytes()));
        }
        long slotBytes = MemorySettings.slotBytes(model, cost);
        facts.put("slotBytes", slotBytes);
        line("Memory", bound + Terminal.size(slotBytes) + " a slot, outside the heap");
        long decoderBytes = decoder(model);
        ObjectNode flink = facts.putObject("flink");
        MemorySettings.settings(slotBytes + decoderBytes, slots, video != null).forEach((key, value) -> {
            line(flink.isEmpty() ? "Flink" : "", key + ": " + value);
            flink.put(key, value);
        });
    }

    /** Says what decoding video adds, for a model that may take pictures. Returns what the settings are to cover. */
    private long decoder(Model model) {
        FrameSize size = video == null ? FrameSize.FULL_HD : video;
        long bytes = MemorySettings.decoderBytes(size.pixels());
        if (video != null || model.inputs().stream().anyMatch(input -> input.rank() == 4)) {
            facts.putObject("video")
                    .put("width", size.width())
                    .put("height", size.height())
                    .put("decoderBytes", bytes);
            line(
                    "Video",
                    "up to " + Terminal.size(bytes) + " more a slot to decode clips of " + size
                            + (video == null ? "; --video " + size + " adds it to the settings" : ""));
        }
        return video == null ? 0 : bytes;
    }

    private void line(String title, String text) {
        lines.add(String.format("%-10s %s", title, text));
    }
}
