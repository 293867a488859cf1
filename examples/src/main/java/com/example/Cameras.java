package com.example;

import io.millrace.jobs.KafkaInput;
import io.millrace.jobs.KafkaJob;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;

/** The Kafka side of the examples. An input record is a picture, and its key names the camera. */
final class Cameras {
    static final WatermarkStrategy<KafkaInput> WATERMARKS = WatermarkStrategy.<KafkaInput>forBoundedOutOfOrderness(
                    Duration.ofSeconds(1))
            .withIdleness(Duration.ofSeconds(5));

    private Cameras() {}

    static KafkaJob kafka(String job, String servers, String input, String output) {
        return KafkaJob.builder(job + "-" + input)
                .bootstrapServers(servers)
                .input(input)
                .output(output)
                .build();
    }
}
