package io.millrace.cli.feed;

import io.millrace.cli.args.InputFiles;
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
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Sends arrays of latents as utterances: in numbered chunks, under a new id each, with an end on the last. */
public final class Utterances {
    private static final double CHUNK_SECONDS = 0.1;

    private final ChunkSignature ports;
    private final Limits limits;
    private final double stepSeconds;
    private final int chunkSteps;

    /** Loads the job's model to learn where time lies. With no length given, a chunk holds about 100 ms of sound. */
    public Utterances(TaskSetup setup, @Nullable Integer steps) {
        limits = setup.model().limits();
        Model model = Model.read(setup.model().location(), limits);
        try (AudioDecoder decoder = AudioDecoder.open(
                AudioTaskType.INSTANCE.task(setup.settings()), model, EngineOptions.DEFAULT, limits)) {
            ports = decoder.signature();
            stepSeconds = Math.max(1.0, (double) ports.outputBytesPerStep() / Float.BYTES) / decoder.sampleRate();
        }
        long fixedSteps = ports.input().shape()[ports.timeAxis()];
        chunkSteps = steps != null
                ? steps
                : (int) (fixedSteps > 0 ? fixedSteps : Math.max(1, Math.round(CHUNK_SECONDS / stepSeconds)));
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
            int to = from + Math.min(length - from, chunkSteps);
            Map<String, String> headers = new HashMap<>(
                    Map.of(AudioHeaders.UTTERANCE, id, AudioHeaders.SEQ, Integer.toString(from / chunkSteps)));
            if (to == length) {
                headers.put(AudioHeaders.END, "true");
            }
            pace.awaitSecond(realtime ? from * stepSeconds : 0);
            feeder.send(key, Npy.write(utterance.slice(ports.timeAxis(), from, to)), headers);
            from = to;
        } while (from < length);
    }
}
