package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.cli.tail.InputAddress;
import io.millrace.cli.tail.InputPictures;
import io.millrace.engine.RecordException;
import io.millrace.engine.video.Frame;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.ResultJson;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Goes round the cameras, decodes what each has to show, and sends every frame in one message with its result. When a
 * round takes too long, the remaining cameras get one frame each, so the page loses smoothness and never falls behind.
 */
final class FrameSender {
    private static final long PAUSE_MS = 100;
    private static final long ROUND_NANOS = 2_000_000_000L;
    private static final int MAX_BARE_FRAMES = 60;

    /** A clip may be large and the link slow. A broker that is away is noticed sooner, by the session. */
    private static final Duration FETCH_TIME = Duration.ofMinutes(1);

    private final Job job;
    private final Board board;
    private final Viewers viewers;

    FrameSender(Job job, Board board, Viewers viewers) {
        this.job = job;
        this.board = board;
        this.viewers = viewers;
    }

    void run() throws InterruptedException {
        try (InputPictures pictures = new InputPictures(job, FETCH_TIME)) {
            for (int round = 0; ; round++) {
                List<String> cameras = new ArrayList<>(board.cameras());
                Collections.rotate(cameras, round);
                long startNanos = System.nanoTime();
                for (String camera : cameras) {
                    if (viewers.widthWanted(camera) > 0) {
                        // A page that has just opened gets a first picture of every camera before a second of any.
                        boolean isFirst = viewers.takeRequest(camera);
                        boolean hurry = isFirst || System.nanoTime() - startNanos > ROUND_NANOS;
                        show(pictures, camera, board.take(camera, isFirst), hurry);
                    }
                }
                Thread.sleep(PAUSE_MS);
            }
        }
    }

    private void show(InputPictures pictures, String camera, List<Shot> shots, boolean hurry)
            throws InterruptedException {
        Map<InputAddress, List<Shot>> byInput =
                shots.stream().collect(Collectors.groupingBy(Shot::input, LinkedHashMap::new, Collectors.toList()));
        int left = byInput.size();
        for (Map.Entry<InputAddress, List<Shot>> one : byInput.entrySet()) {
            if (--left > 0 && hurry) {
                continue;
            }
            try (InputPictures.Input input = pictures.open(one.getKey())) {
                for (Shot shot : hurry ? one.getValue().subList(0, 1) : one.getValue()) {
                    if (shot.result() == null) {
                        sendBare(camera, input, hurry ? 1 : MAX_BARE_FRAMES);
                    } else {
                        send(camera, input.at(shot.timestampMs()), shot.result());
                    }
                }
            } catch (RecordException e) {
                viewers.sendFrame(
                        camera, ResultJson.object().put("camera", camera).put("problem", e.getMessage()));
            }
        }
    }

    private void sendBare(String camera, InputPictures.Input input, int most) {
        for (int sent = 0; sent < most; sent++) {
            Frame frame = input.next();
            if (frame == null) {
                return;
            }
            send(camera, frame, null);
        }
    }

    private void send(String camera, Frame frame, @Nullable JsonNode result) {
        int width = viewers.widthWanted(camera);
        if (width > 0) {
            ObjectNode message = ResultJson.object()
                    .put("camera", camera)
                    .put("timestamp", frame.timestampMs())
                    .put("width", frame.picture().width())
                    .put("height", frame.picture().height())
                    .put("jpeg", PreviewJpeg.of(frame.picture(), width));
            viewers.sendFrame(camera, message.set("result", result));
        }
    }
}
