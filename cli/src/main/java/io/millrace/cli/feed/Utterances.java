package io.millrace.cli.feed;

import io.millrace.cli.args.InputFiles;
import io.millrace.cli.console.CommandFailure;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Limits;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.chunked.ChunkSignature;
import io.millrace.engine.internal.support.Noise;
import io.millrace.engine.task.audio.AudioDecoder;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Npz;
import io.millrace.engine.tensor.Tensor;
import io.millrace.jobs.internal.format.AudioHeaders;
import io.millrace.tasks.internal.AudioTaskType;
import io.millrace.tasks.internal.TaskSetup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Sends arrays of latents as utterances: in numbered chunks, under a new id each, with an end on the last. */
public final class Utterances {
    private static final double CHUNK_SECONDS = 0.1;

    private final ChunkSignature ports;
    private final Limits limits;
    private final double stepSeconds;
    private final ChunkWindows windows;

    /** Loads the job's model to learn where time lies. With no length given, a chunk holds about 100 ms of sound. */
    public Utterances(TaskSetup setup, @Nullable Integer steps, @Nullable Integer overlap) {
        Set<String> state = setup.settings().properties(AudioTaskType.STATE).keySet();
        Optional<ChunkWindows> silero;
        limits = setup.model().limits();
        Model model = Model.read(setup.model().location(), limits);
        try (AudioDecoder decoder = AudioDecoder.open(
                AudioTaskType.INSTANCE.task(setup.settings()), model, EngineOptions.DEFAULT, limits)) {
            ports = decoder.signature();
            silero = ChunkWindows.ofSilero(model, ports.input(), state, decoder.sampleRate());
            stepSeconds = silero.isPresent()
                    ? 1.0 / decoder.sampleRate()
                    : Math.max(1.0, (double) ports.outputBytesPerStep() / Float.BYTES) / decoder.sampleRate();
        }
        long fixedSteps = ports.input().shape()[ports.timeAxis()];
        int repeated =
                overlap != null ? overlap : silero.map(ChunkWindows::overlap).orElse(0);
        long usualSteps =
                silero.map(known -> (long) known.hop()).orElse(Math.max(1, Math.round(CHUNK_SECONDS / stepSeconds)));
        // A length that is given may be the model's whole window, with the overlap in it.
        boolean wholeWindow = steps == null
                ? fixedSteps > 0
                : steps == (fixedSteps > 0 ? fixedSteps : silero.isPresent() ? usualSteps + repeated : 0);
        long given = steps != null ? steps : fixedSteps > 0 ? fixedSteps : usualSteps;
        windows = new ChunkWindows((int) (wholeWindow ? given - repeated : given), repeated);
        if (repeated != 0 && state.isEmpty()) {
            throw new CommandFailure(
                    "--overlap is for a model with audio.state; the job keeps any other's context itself");
        } else if (repeated < 0 || windows.hop() < 1) {
            throw new CommandFailure("--overlap must be from 0 to less than the model's window");
        }
    }

    /** The one array in an {@code .npy} or {@code .npz} file, or a {@link RecordException}. */
    public Tensor read(Path file) throws IOException {
        Map<String, Tensor> arrays = Npz.read(InputFiles.read(file, limits.maxTensorBytes()), limits);
        return ports.fitUtterance(arrays);
    }

    /** Seeded noise for about this many seconds of sound. */
    public Tensor noise(double seconds) {
        return Noise.sequence(ports.input(), (int) Math.ceil(seconds / stepSeconds), 0);
    }

    public void send(Feeder feeder, String key, Tensor utterance, boolean realtime) {
        String id = UUID.randomUUID().toString();
        int length = utterance.length(ports.timeAxis());
        Pace pace = new Pace();
        int from = 0;
        do {
            int to = from + Math.min(length - from, windows.hop());
            Map<String, String> headers = new HashMap<>(
                    Map.of(AudioHeaders.UTTERANCE, id, AudioHeaders.SEQ, Integer.toString(from / windows.hop())));
            if (to == length) {
                headers.put(AudioHeaders.END, "true");
            }
            pace.awaitSecond(realtime ? from * stepSeconds : 0);
            feeder.send(key, Npy.write(windows.cut(utterance, ports.timeAxis(), from)), headers);
            from = to;
        } while (from < length);
    }
}
