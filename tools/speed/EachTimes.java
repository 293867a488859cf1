import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.image.ChannelOrder;
import io.millrace.engine.image.Fit;
import io.millrace.engine.image.Picture;
import io.millrace.engine.image.Preprocessing;
import io.millrace.engine.task.Predictor;
import io.millrace.engine.task.classify.ClassifyTask;
import io.millrace.engine.task.detect.DetectTask;
import io.millrace.engine.task.each.EachTask;
import io.millrace.engine.tensor.Tensor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** Times {@code each} beside its two models, in interleaved rounds on one thread. tools/bench_each.sh runs it. */
public final class EachTimes {
    private static final int CROPS = 10;
    private static final int WARM_ROUNDS = 20;
    private static final int ROUNDS = 21;

    public static void main(String[] args) throws IOException {
        if (args.length < 3) {
            throw new IllegalArgumentException("give a picture, a detector and a classifier");
        }
        byte[] picture = Files.readAllBytes(Path.of(args[0]));
        Model detectorModel = Model.read(args[1]);
        Model classifierModel = Model.read(args[2]);
        DetectTask detect = DetectTask.builder().minScore(0.01).maxDetections(CROPS).build();
        ClassifyTask.Builder classify = ClassifyTask.builder();
        if (args.length > 3) {
            classify.output(args[3]);
        }
        try (var detector = Predictor.open(detect, detectorModel);
                var each = Predictor.open(EachTask.of(detect, args[2], classify.build()), detectorModel);
                Engine classifier = classifierModel.load(EngineOptions.DEFAULT.withBatchSize(CROPS))) {
            int crops = each.predict(picture).attributes().size();
            if (crops != CROPS) {
                throw new IllegalArgumentException("the picture gives only " + crops + " crops");
            }
            List<Map<String, Tensor>> batch = Collections.nCopies(CROPS, input(classifierModel, picture));
            report(race(List.of(
                    () -> detector.predict(picture),
                    () -> classifier.runAll(batch, EngineOptions.DEFAULT.timeout()),
                    () -> each.predict(picture))));
        }
    }

    private static Map<String, Tensor> input(Model model, byte[] picture) {
        Preprocessing how = Preprocessing.of(224, 224, Fit.STRETCH, ChannelOrder.RGB).forModel(model);
        Tensor pixels = how.apply(Picture.decode(picture, Limits.DEFAULT)).tensor();
        return Map.of(Preprocessing.pictureInput(model).name(), pixels);
    }

    /** Each call's CPU milliseconds in each round. */
    private static double[][] race(List<Runnable> calls) {
        double[][] ms = new double[calls.size()][ROUNDS];
        for (int round = -WARM_ROUNDS; round < ROUNDS; round++) {
            for (int turn = 0; turn < calls.size(); turn++) {
                int i = Math.floorMod(round + turn, calls.size());
                long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
                calls.get(i).run();
                ms[i][Math.max(round, 0)] =
                        (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos) / 1e6;
            }
        }
        return ms;
    }

    private static void report(double[][] ms) {
        double[] ratios = new double[ROUNDS];
        Arrays.setAll(ratios, round -> ms[2][round] / (ms[0][round] + ms[1][round]));
        System.out.println("| Detector, ms | Batch of ten, ms | `each`, ms | Ratio |\n|--:|--:|--:|--:|");
        System.out.printf(
                "| %.0f | %.0f | %.0f | %.2f |%n", median(ms[0]), median(ms[1]), median(ms[2]), median(ratios));
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
