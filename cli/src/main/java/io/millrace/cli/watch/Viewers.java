package io.millrace.cli.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The pages that are open. Messages reach them as server-sent events. */
final class Viewers {
    private static final int MAX = 16;

    private final List<Viewer> all = new CopyOnWriteArrayList<>();

    /** False if there are too many. */
    synchronized boolean add(Viewer viewer) {
        return all.size() < MAX && all.add(viewer);
    }

    void remove(Viewer viewer) {
        all.remove(viewer);
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** The largest that any page wants; zero if none wants the camera's frames now. */
    int widthWanted(String camera) {
        return all.stream().mapToInt(viewer -> viewer.widthWanted(camera)).max().orElse(0);
    }

    /** Whether some page has no picture of the camera yet. */
    boolean takeRequest(String camera) {
        boolean any = false;
        for (Viewer viewer : all) {
            any |= viewer.takeRequest(camera);
        }
        return any;
    }

    void sendState(JsonNode state) {
        byte[] message = event("state", state);
        all.forEach(viewer -> viewer.offerState(message));
    }

    void sendFrame(String camera, JsonNode frame) {
        byte[] message = event("frame", frame);
        all.forEach(viewer -> viewer.offerFrame(camera, message));
    }

    /** JSON escapes every line break, so no text can end the event. */
    private static byte[] event(String name, JsonNode data) {
        return ("event: " + name + "\ndata: " + data + "\n\n").getBytes(UTF_8);
    }
}
