import io.millrace.engine.image.Box;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Detections;
import io.millrace.engine.track.CameraState;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Tracker;
import io.millrace.engine.track.Zone;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Times the tracker on seeded crowds. tools/bench_tracking.sh runs it. */
public final class TrackTimes {
    private static final int WIDTH = 1920;
    private static final int HEIGHT = 1080;
    private static final int FRAMES = 300;
    private static final int PERIOD_MS = 200;
    private static final int WARM_ROUNDS = 5;
    private static final int ROUNDS = 9;
    private static final int[] CROWDS = {50, 100, 200, 500};
    private static final TrackOptions OPTIONS = TrackOptions.builder()
            .line(Line.of("across", 0, 540, WIDTH, 540))
            .line(Line.of("down", 960, 0, 960, HEIGHT))
            .zone(Zone.of("square", 400, 300, 1500, 300, 1500, 800, 400, 800))
            .build();

    public static void main(String[] args) throws IOException {
        List<List<Detections>> crowds = Arrays.stream(CROWDS).mapToObj(TrackTimes::crowd).toList();
        double[][] ms = new double[CROWDS.length][ROUNDS];
        CameraState[] states = new CameraState[CROWDS.length];
        for (int round = -WARM_ROUNDS; round < ROUNDS; round++) {
            for (int i = 0; i < CROWDS.length; i++) {
                states[i] = new CameraState();
                ms[i][Math.max(round, 0)] = cpuMsPerFrame(crowds.get(i), new Tracker(OPTIONS, "camera", states[i]));
            }
        }
        System.out.println("| Objects | ms a frame | Times that of " + CROWDS[0] + " | State |\n|--:|--:|--:|--:|");
        for (int i = 0; i < CROWDS.length; i++) {
            Arrays.sort(ms[i]);
            ByteArrayOutputStream stored = new ByteArrayOutputStream();
            states[i].write(new DataOutputStream(stored));
            double median = ms[i][ROUNDS / 2];
            System.out.printf(
                    "| %d | %.2f | %.1f | %d KiB |%n", CROWDS[i], median, median / ms[0][ROUNDS / 2], stored.size() >> 10);
        }
    }

    private static double cpuMsPerFrame(List<Detections> frames, Tracker tracker) {
        long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int i = 0; i < frames.size(); i++) {
            tracker.update((long) i * PERIOD_MS, frames.get(i));
        }
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos) / 1e6 / frames.size();
    }

    /** People of 40 by 100 pixels walk straight and turn at the edges. One box in twenty is missed, and all jitter. */
    private static List<Detections> crowd(int people) {
        Random random = new Random(people);
        double[][] walks = new double[people][];
        Arrays.setAll(walks, i -> new double[] {
            random.nextDouble(WIDTH), random.nextDouble(HEIGHT), random.nextDouble(-15, 15), random.nextDouble(-8, 8)
        });
        List<Detections> frames = new ArrayList<>();
        for (int frame = 0; frame < FRAMES; frame++) {
            List<Detection> found = new ArrayList<>();
            for (double[] walk : walks) {
                double x = Math.abs(Math.IEEEremainder(walk[0] + frame * walk[2], 2 * WIDTH));
                double y = Math.abs(Math.IEEEremainder(walk[1] + frame * walk[3], 2 * HEIGHT));
                Box box = Box.around(
                        random.nextGaussian(x, 2),
                        random.nextGaussian(y, 2),
                        random.nextGaussian(40, 2),
                        random.nextGaussian(100, 3));
                if (random.nextInt(20) != 0) {
                    found.add(new Detection("person", 0, random.nextDouble(0.2, 0.95), box));
                }
            }
            frames.add(new Detections(WIDTH, HEIGHT, found));
        }
        return frames;
    }
}
