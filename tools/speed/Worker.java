import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.image.Fit;
import io.millrace.engine.internal.analysis.Cost;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.pose.HeadPoseTask;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/** The benchmark's long-lived Millrace process: it answers each line of JSON with one. It runs what a job's slot runs. */
public final class Worker {
    private final List<Runnable> calls = new ArrayList<>();
    private final List<AutoCloseable> loaded = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        ObjectMapper json = new ObjectMapper();
        Worker worker = new Worker();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            System.out.println(json.writeValueAsString(worker.answer(json.readTree(line))));
        }
    }

    private Object answer(JsonNode request) throws Exception {
        return switch (request.get("do").asText()) {
            case "describe" -> describe(Model.read(request.get("model").asText()));
            case "open" -> open(request);
            case "time" -> time(request);
            case "close" -> close();
            default -> throw new IllegalArgumentException("unknown request " + request);
        };
    }

    private static Object describe(Model model) {
        EngineOptions plain = EngineOptions.DEFAULT.withOptimize(EngineOptions.Optimize.NONE);
        return Map.of(
                "format", model.format(),
                "family",
                        DetectTask.familyOf(model)
                                .or(() -> HeadPoseTask.familyOf(model))
                                .orElse(""),
                "flops", Cost.of(model.graph(), plain).flops(),
                "quantised",
                        model.graph().nodes().stream().anyMatch(node -> node.op().endsWith("QuantizeLinear")),
                "inputs",
                        model.inputs().stream()
                                .map(input -> List.of(input.name(), input.type().toString(), input.shape()))
                                .toList());
    }

    /** Gives the number under which the call is timed. */
    private int open(JsonNode request) throws IOException {
        Model model = Model.read(request.get("model").asText());
        byte[] input = Files.readAllBytes(Path.of(request.get("input").asText()));
        EngineOptions options = EngineOptions.DEFAULT.withOptimize(
                EngineOptions.Optimize.valueOf(request.path("optimize").asText("EXACT")));
        if (request.has("fit")) {
            DetectTask task = DetectTask.builder()
                    .fit(Fit.valueOf(request.get("fit").asText()))
                    .build();
            Predictor<?> predictor = Predictor.open(task, model, options, Limits.DEFAULT);
            loaded.add(predictor);
            calls.add(() -> predictor.predict(input));
        } else {
            Map<String, Tensor> tensors = Npz.read(input, Limits.DEFAULT);
            Engine engine = model.load(options);
            loaded.add(engine);
            calls.add(() -> engine.run(tensors));
        }
        return calls.size() - 1;
    }

    /** The seconds that it takes to repeat each of some calls, on a thread each. */
    private double time(JsonNode request) {
        List<Runnable> chosen = request.get("calls")
                .valueStream()
                .map(call -> calls.get(call.asInt()))
                .toList();
        int repeats = request.get("repeats").asInt();
        // One thread is timed by its processor time, which other load on the machine does not add to.
        LongSupplier clock =
                request.get("cpu").asBoolean() ? ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime : System::nanoTime;
        long startNanos = clock.getAsLong();
        chosen.parallelStream().forEach(call -> {
            for (int i = 0; i < repeats; i++) {
                call.run();
            }
        });
        return (clock.getAsLong() - startNanos) / 1e9;
    }

    private boolean close() throws Exception {
        for (AutoCloseable one : loaded) {
            one.close();
        }
        loaded.clear();
        calls.clear();
        return true;
    }
}
