package io.millrace.cli.demo;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.args.TaskOptions;
import io.millrace.cli.console.Terminal;
import io.millrace.cli.feed.Feeder;
import io.millrace.cli.feed.Utterances;
import io.millrace.cli.tail.Results;
import io.millrace.cli.tail.WavFiles;
import io.millrace.engine.Engine;
import io.millrace.engine.Model;
import io.millrace.engine.RecordException;
import io.millrace.engine.internal.support.TemporaryFolder;
import io.millrace.engine.tensor.Npy;
import io.millrace.engine.tensor.Tensor;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.AudioTaskType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The demo that streams latents through the audio job, and writes what comes back as WAV files. */
final class AudioDemo {
    private static final String TASK = "task=" + AudioTaskType.INSTANCE.name();
    private static final String VOICE = "hf://rhasspy/piper-voices/en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx";
    private static final int VOICE_SAMPLE_RATE = 22_050;

    /** What the voice's text encoder and flow give to its HiFi-GAN decoder. */
    private static final String LATENTS = "/Mul_7_output_0";

    /** The voice's own settings: noise, length, and noise of durations. */
    private static final float[] SCALES = {0.667f, 1, 0.333f};

    /** "Hello, and thank you for calling." in the voice's phoneme ids. */
    private static final long[] GREETING = {
        20, 59, 24, 120, 27, 100, 8, 3, 39, 26, 17, 3, 126, 120, 39, 44, 23, 3, 22, 33, 122, 3, 19, 54, 122, 88, 3, 23,
        120, 54, 122, 24, 74, 44, 10
    };

    /** "This voice was decoded as a stream, one small piece at a time." */
    private static final long[] SENTENCE = {
        41, 74, 31, 3, 34, 120, 54, 74, 31, 3, 35, 102, 38, 3, 17, 21, 122, 23, 120, 27, 100, 17, 128, 17, 3, 39, 38, 3,
        50, 3, 31, 32, 88, 120, 21, 122, 25, 8, 3, 35, 120, 102, 26, 3, 31, 25, 120, 54, 122, 24, 3, 28, 120, 21, 122,
        31, 3, 39, 92, 59, 3, 32, 120, 14, 74, 25, 10
    };

    private static final long START = 1;
    private static final long PAUSE = 0;
    private static final long STOP = 2;
    private static final double NOISE_SECONDS = 2;

    private AudioDemo() {}

    /** Runs the demo, and returns its exit status. With no model it is real speech, from Piper's voice. */
    static int run(@Nullable String model, TaskOptions options, List<Path> files, Path out)
            throws IOException, InterruptedException {
        if (model != null) {
            return stream(options.pairs(List.of(TASK, "model=" + model)), files, out);
        }
        Terminal.note(
                "No model was given, so the demo cuts the Piper voice en_US-ljspeech-medium in two, and streams its decoder.");
        Model voice = Model.read(VOICE);
        try (TemporaryFolder folder = new TemporaryFolder()) {
            Path decoder = folder.path().resolve("decoder.millrace");
            voice.cut(List.of(LATENTS), List.of()).save(decoder);
            List<String> pairs = List.of(TASK, "model=" + decoder, "audio.sample-rate=" + VOICE_SAMPLE_RATE);
            return stream(options.pairs(pairs), files.isEmpty() ? speak(voice, folder.path()) : files, out);
        }
    }

    private static List<Path> speak(Model voice, Path folder) throws IOException {
        try (Engine encoder = voice.cut(List.of(), List.of(LATENTS)).load()) {
            return List.of(
                    Files.write(folder.resolve("greeting.npy"), latents(encoder, GREETING)),
                    Files.write(folder.resolve("sentence.npy"), latents(encoder, SENTENCE)));
        }
    }

    private static byte[] latents(Engine encoder, long[] phonemes) {
        LongStream spaced = LongStream.concat(LongStream.of(START), Arrays.stream(phonemes))
                .flatMap(id -> LongStream.of(id, PAUSE));
        long[] ids = LongStream.concat(spaced, LongStream.of(STOP)).toArray();
        Map<String, Tensor> outputs = encoder.run(Map.of(
                "input", Tensor.of(ids, 1, ids.length),
                "input_lengths", Tensor.of(new long[] {ids.length}, 1),
                "scales", Tensor.of(SCALES, SCALES.length)));
        return Npy.write(requireNonNull(outputs.get(LATENTS)));
    }

    private static int stream(List<String> pairs, List<Path> files, Path out) throws IOException, InterruptedException {
        Utterances utterances = new Utterances(Job.taskOf(pairs), null, null);
        WavFiles wavs = new WavFiles(new OutputNames(out, files));
        List<String> lines = new ArrayList<>();
        int whole = 0;
        for (ConsumerRecord<byte[], byte[]> record : DemoRun.run(pairs, feeder -> send(utterances, files, feeder))) {
            JsonNode line = Results.of(record);
            lines.add(line.toString());
            if (line.has("error")) {
                Terminal.result(line.toString());
                continue;
            }
            Optional<WavFiles.Ended> ended = wavs.add(record);
            if (ended.isPresent()) {
                Terminal.result(ended.get().toString());
                whole += ended.get().end().equals("true") ? 1 : 0;
            }
        }
        Files.write(out.resolve("results.jsonl"), lines);
        Terminal.note("Wrote results.jsonl and the WAV files to " + out);
        return whole > 0 ? 0 : 1;
    }

    private static void send(Utterances utterances, List<Path> files, Feeder feeder) throws IOException {
        if (files.isEmpty()) {
            Terminal.note("No latents were given, so the demo decodes noise, which will not sound like speech.");
            utterances.send(feeder, "noise", utterances.noise(NOISE_SECONDS), false);
        }
        for (Path file : files) {
            try {
                utterances.send(feeder, file.getFileName().toString(), utterances.read(file), false);
            } catch (RecordException e) {
                Terminal.note("millrace: " + file + " was not sent: " + e.getMessage());
            }
        }
    }
}
