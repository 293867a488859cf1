package io.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrackCommandTest {
    @TempDir
    Path folder;

    /** Someone walks down at 20 pixels a frame from y = 300, beside a weak box that stands still. */
    private static String frame(String camera, int index) {
        return """
                {"source":{"key":"%s","timestamp":7},"frame":{"timestamp":%d},"width":768,"height":576,"detections":[\
                {"label":"person","classId":0,"score":0.9,"box":[100.0,%d.0,140.0,%d.0]},\
                {"label":"dog","classId":16,"score":0.2,"box":[600.0,50.0,640.0,90.0]}],"record":{"price":1.10}}"""
                .formatted(camera, 200 * index, 200 + 20 * index, 300 + 20 * index);
    }

    @Test
    void eachCameraGetsItsOwnIdsLinesAndEvents() throws IOException {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            lines.addAll(List.of(frame("10.0.0.5", i), frame("yard", i)));
        }
        Path events = folder.resolve("events.jsonl");
        Millrace run = Millrace.succeed(
                "track",
                "--set=cameras.10.0.0.5.lines.front.door=[[0,345],[768,345]]",
                "--set=cameras.yard.zones.mat=[[0,345],[300,345],[300,500],[0,500]]",
                "--set=cameras.roof.lines.edge=[[0,1],[2,3]]",
                "--events",
                events,
                Files.write(folder.resolve("results.jsonl"), lines));

        assertThat(run.out().lines())
                .hasSize(12)
                .first()
                .isEqualTo(
                        """
                {"source":{"key":"10.0.0.5","timestamp":7},"frame":{"timestamp":0},"width":768,"height":576,"detections":[\
                {"label":"person","classId":0,"score":0.9,"box":[100.0,200.0,140.0,300.0],"trackId":1}],\
                "record":{"price":1.10}}""");
        assertThat(events)
                .hasContent(
                        """
                {"type":"line","camera":"10.0.0.5","name":"front.door","direction":"in","timestamp":600,"trackId":1,"label":"person","box":[100.0,260.0,140.0,360.0]}
                {"type":"enter","camera":"yard","name":"mat","timestamp":600,"trackId":1,"label":"person","box":[100.0,260.0,140.0,360.0],"occupancy":1}
                {"type":"end","camera":"10.0.0.5","timestamp":1000,"trackId":1,"label":"person","box":[100.0,300.0,140.0,400.0],"durationMs":1000}
                {"type":"exit","camera":"yard","name":"mat","timestamp":1000,"trackId":1,"label":"person","box":[100.0,300.0,140.0,400.0],"occupancy":0,"dwellMs":400}
                {"type":"end","camera":"yard","timestamp":1000,"trackId":1,"label":"person","box":[100.0,300.0,140.0,400.0],"durationMs":1000}
                """);
        assertThat(run.err())
                .contains("10.0.0.5, line front.door: 1 in, 0 out", "yard, zone mat: 1 entered", "roof had no frame");
    }

    @Test
    void everyLineReadGivesOneAndBadOnesLoseNothingElse() throws IOException {
        String deadLetter = "{\"source\":{\"key\":\"door\"},\"error\":{\"kind\":\"corrupt\"}}";
        List<String> lines = List.of(
                frame("door", 1),
                deadLetter,
                "{\"cut",
                frame("door", 0),
                frame("door", 2).replace("140.0,", ""),
                frame("door", 2).replace("\"key\"", "\"topic\""),
                frame("door", 3));
        Path results = Files.writeString(folder.resolve("results.jsonl"), String.join("\r\n", lines), UTF_16);
        Millrace run = Millrace.run("track", results);

        assertThat(run.status()).isOne();
        assertThat(run.err()).contains("3 of 7 lines", "1 frames were older");
        List<JsonNode> out = run.lines();
        assertThat(out).map(line -> line.at("/detections/0/trackId").asInt()).containsExactly(1, 0, 0, 0, 0, 0, 1);
        assertThat(out.get(1)).hasToString(deadLetter);
        assertThat(out.get(2).at("/source/line").asInt()).isEqualTo(3);
        assertThat(out.get(4).at("/error/message").asText()).contains("box");
        assertThat(out.get(5).at("/error/message").asText()).contains("no camera");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "lines.door=[[0,340]]|lines.door is refused: a line needs two points, not 1",
                "lines.door=[[5,5],[5,5]]|two different points",
                "lines.door=[0,340,768,340]|must be a list of points",
                "zones.bow=[[0,0],[9,9],[9,0],[0,9]]|zones.bow is refused: the zone crosses itself",
                "cameras.door.line.a=[[0,0],[1,1]]|as in cameras.door.lines.entrance",
                "track.maxgap=1s|track.max-gap"
            })
    void badKeysAreRefusedBeforeAnythingIsRead(String pair, String message) {
        Millrace run = Millrace.run("track", "--set", pair, folder.resolve("missing.jsonl"));
        assertThat(run.status()).isOne();
        assertThat(run.err()).contains(message);
    }

    @Test
    void eventsNeverOverwriteTheInput() throws IOException {
        Path results = Files.writeString(folder.resolve("results.jsonl"), frame("door", 0));
        assertThat(Millrace.run("track", "--events", results, results).err()).contains("is an input too");
        assertThat(results).hasContent(frame("door", 0));
    }
}
