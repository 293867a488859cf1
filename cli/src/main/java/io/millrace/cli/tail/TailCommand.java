package io.millrace.cli.tail;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.cli.args.JobArgument;
import io.millrace.cli.args.KeyFilter;
import io.millrace.cli.args.OutputNames;
import io.millrace.cli.args.Positive;
import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Interruption;
import io.millrace.cli.console.Terminal;
import io.millrace.jobs.internal.Job;
import io.millrace.jobs.internal.kafka.JobKafka;
import io.millrace.jobs.internal.kafka.JobTopics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "tail",
        description = "Prints a job's committed output from the start, one line of JSON for each record, until Ctrl-C.",
        footer = {
            "  millrace tail config/detect.yaml --max 10",
            "  millrace tail config/detect.yaml --dead-letters",
            "  millrace tail config/cameras.yaml --from-end --key door --draw drawn"
        })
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

    @Option(names = "--from-end", description = "Start at the end, with what is written from now on.")
    private boolean fromEnd;

    @Mixin
    private KeyFilter keys = new KeyFilter();

    @Option(
            names = "--draw",
            paramLabel = "DIR",
            description =
                    "Also draw the results on their inputs: a JPEG file for each picture, or an MP4 file for each camera.")
    private @Nullable Path drawFolder;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Job job = jobFile.read();
        JobKafka kafka = job.kafka();
        String topic = topic(kafka.topics());
        if (drawFolder != null && (events || deadLetters)) {
            throw new CommandFailure("--draw draws results, so it goes with neither --events nor --dead-letters");
        }
        String eventsToDraw = drawFolder == null ? null : kafka.topics().events();
        try (TopicReader eventReader = eventsToDraw == null ? null : open(kafka, eventsToDraw);
                TopicReader reader = open(kafka, topic);
                Interruption interruption = new Interruption();
                TailDrawings drawings = drawFolder == null ? null : new TailDrawings(job, drawFolder)) {
            follow(reader, interruption.requested(), drawings, eventReader);
            return 0;
        } catch (KafkaException e) {
            throw kafka.clients().explain(e);
        }
    }

    private TopicReader open(JobKafka kafka, String topic) {
        TopicReader reader = new TopicReader(kafka, topic);
        if (fromEnd) {
            reader.skipToEnd();
        }
        return reader;
    }

    private void follow(
            TopicReader reader, Future<?> stop, @Nullable TailDrawings drawings, @Nullable TopicReader eventReader)
            throws IOException, InterruptedException {
        WavFiles wavs = wavFolder == null || deadLetters ? null : new WavFiles(new OutputNames(wavFolder, List.of()));
        for (int printed = 0; printed < max && !stop.isDone(); ) {
            ConsumerRecords<byte[], byte[]> records = reader.poll();
            if (drawings != null && eventReader != null && !records.isEmpty()) {
                for (ConsumerRecord<byte[], byte[]> event : eventReader.toCommittedEnd()) {
                    if (keys.takes(Results.camera(event))) {
                        drawings.addEvent(Results.of(event));
                    }
                }
            }
            for (ConsumerRecord<byte[], byte[]> record : records) {
                if (keys.takes(Results.camera(record)) && printed++ < max) {
                    JsonNode line = Results.of(record);
                    Terminal.result(line.toString());
                    if (drawings != null) {
                        drawings.addResult(Results.camera(record), line);
                    }
                    if (wavs != null) {
                        wavs.add(record).ifPresent(ended -> Terminal.note("Wrote " + ended));
                    }
                }
            }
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
