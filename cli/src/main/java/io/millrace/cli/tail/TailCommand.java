package io.millrace.cli.tail;

import io.millrace.cli.args.JobArgument;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.args.Positive;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.internal.kafka.JobTopics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tail",
        description = "Prints a job's committed output from the start, one line of JSON for each record, until Ctrl-C.",
        footer = {"  millrace tail config/detect.yaml --max 10", "  millrace tail config/detect.yaml --dead-letters"})
public final class TailCommand implements Callable<Integer> {
    @Mixin
    private JobArgument jobFile = new JobArgument();

    @Option(names = "--dead-letters", description = "Print the dead letters in place of the results.")
    private boolean deadLetters;

    @Option(names = "--events", description = "Print the events of tracks, lines and zones in place of the results.")
    private boolean events;

    @Option(
            names = "--max",
            paramLabel = "N",
            converter = Positive.Whole.class,
            description = "Stop after this many records.")
    private int max = Integer.MAX_VALUE;

    @Option(
            names = "--wav",
            paramLabel = "DIR",
            description = "Also join an audio job's sound into one WAV file for each utterance.")
    private @Nullable Path wavFolder;

    @Override
    public Integer call() throws IOException {
        JobKafka kafka = jobFile.read().kafka();
        String topic = topic(kafka.topics());
        WavFiles wavs = wavFolder == null || deadLetters ? null : new WavFiles(new OutputNames(wavFolder, List.of()));
        try (TopicReader reader = new TopicReader(kafka, topic);
                Interruption interruption = new Interruption()) {
            for (int printed = 0; printed < max && !interruption.requested().isDone(); ) {
                for (ConsumerRecord<byte[], byte[]> record : reader.poll()) {
                    if (printed++ < max) {
                        Terminal.result(Results.of(record).toString());
                        if (wavs != null) {
                            wavs.add(record).ifPresent(ended -> Terminal.note("Wrote " + ended));
                        }
                    }
                }
            }
            return 0;
        } catch (KafkaException e) {
            throw kafka.clients().explain(e);
        }
    }

    private String topic(JobTopics topics) {
        if (!events) {
            return deadLetters ? topics.deadLetters() : topics.output();
        }
        if (deadLetters) {
            throw new CommandFailure("tail prints one topic; give either --events or --dead-letters");
        }
        if (topics.events() == null) {
            throw new CommandFailure("the job has no events: set track.enabled to true, or add a line or a zone");
        }
        return topics.events();
    }
}
