package io.millrace.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.InputFiles;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.draw.DrawingFolder;
import io.millrace.cli.feed.Feeder;
import io.millrace.cli.tail.Results;
import io.millrace.engine.RecordException;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.format.ImageField;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.TaskSetup;
import io.millrace.tasks.internal.TaskType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The demo of a task that gives one result for each file. */
final class FileDemo {
    /** It tells apart files of the same name. */
    private static final String INDEX_HEADER = "demo.index";

    private FileDemo() {}

    /** Runs the job, prints what it found, and writes the results. Returns how many files had none. */
    static int run(List<String> pairs, List<Path> files, Path out) throws IOException, InterruptedException {
        TaskSetup setup = Job.taskOf(pairs);
        OutputNames names = new OutputNames(out, files);
        SortedMap<Integer, JsonNode> lines = new TreeMap<>();
        Map<Integer, byte[]> values = new HashMap<>();
        for (ConsumerRecord<byte[], byte[]> record : DemoRun.run(pairs, feeder -> send(files, setup, feeder, lines))) {
            int index = Integer.parseInt(Results.header(record, INDEX_HEADER).orElseThrow());
            lines.put(index, Results.of(record));
            if (Results.header(record, "millrace.error.kind").isEmpty()) {
                values.put(index, record.value());
            }
        }

        Files.write(
                out.resolve("results.jsonl"),
                lines.values().stream().map(JsonNode::toString).toList());
        try (DrawingFolder drawings =
                setup.type() instanceof PictureTaskType<?> type ? new DrawingFolder(type, setup, names) : null) {
            for (Map.Entry<Integer, JsonNode> line : lines.entrySet()) {
                Path file = files.get(line.getKey());
                String name = file.getFileName().toString();
                Terminal.result(name + ": " + summary(setup.type(), line.getValue()));
                byte[] value = values.get(line.getKey());
                if (value != null && drawings != null) {
                    drawings.add(name, Files.readAllBytes(file), line.getValue());
                } else if (value != null) {
                    Files.write(names.next(name, ".npz"), value);
                }
            }
        }
        Terminal.note("Wrote results.jsonl and " + values.size()
                + (setup.type() instanceof PictureTaskType ? " drawn pictures" : " .npz files") + " to " + out);
        return lines.size() - values.size();
    }

    private static void send(List<Path> files, TaskSetup setup, Feeder feeder, Map<Integer, JsonNode> lines)
            throws IOException {
        for (int i = 0; i < files.size(); i++) {
            String name = files.get(i).getFileName().toString();
            try {
                feeder.send(
                        name,
                        ImageField.wrapper(setup.settings())
                                .apply(InputFiles.read(
                                        files.get(i), setup.model().limits().maxRecordBytes())),
                        Map.of(INDEX_HEADER, Integer.toString(i)));
            } catch (RecordException e) {
                lines.put(
                        i,
                        Results.error(
                                ResultJson.object().put("key", name),
                                e.kind().label(),
                                String.valueOf(e.getMessage())));
            }
        }
    }

    private static String summary(TaskType type, JsonNode line) {
        if (line.has("error")) {
            return "dead letter, " + line.at("/error/kind").asText() + ": "
                    + line.at("/error/message").asText();
        }
        return type instanceof PictureTaskType<?> pictures
                ? pictures.summary(line)
                : line.path("tensors").toString();
    }
}
