package io.millrace.cli.watch;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.millrace.engine.image.Point;
import io.millrace.engine.track.Anchor;
import io.millrace.engine.track.Line;
import io.millrace.engine.track.TrackOptions;
import io.millrace.engine.track.Zone;
import io.millrace.jobs.internal.Job;
import io.millrace.tasks.internal.DetectorTaskType;
import io.millrace.tasks.internal.PictureTaskType;
import io.millrace.tasks.internal.ResultJson;
import io.millrace.tasks.internal.track.TrackKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the page is told of the job file. Nothing else leaves the process, so no model URL or login does. */
final class JobDescription {
    /** No record has this key, so it gets the lines and zones of every camera and no others. */
    private static final String ANY_CAMERA = "\0";

    private JobDescription() {}

    static ObjectNode of(Job job) {
        ObjectNode json = ResultJson.object()
                .put("name", job.name())
                .put("task", job.task().type().name())
                .put("output", job.kafka().topics().output())
                .put("hasPictures", job.task().type() instanceof PictureTaskType)
                .put("canTrack", job.task().type() instanceof DetectorTaskType)
                .put("tracks", job.kafka().topics().events() != null);
        job.kafka().topics().inputs().forEach(json.putArray("inputs")::add);
        ArrayNode shapes = json.putArray("shapes");
        TrackKeys.ifEnabled(job.task().settings()).ifPresent(options -> {
            json.put("anchorAtCentre", options.anchor() == Anchor.CENTRE);
            addShapes(shapes, options, null);
            options.cameras().forEach(camera -> addShapes(shapes, options, camera));
        });
        return json;
    }

    private static void addShapes(ArrayNode shapes, TrackOptions options, @Nullable String camera) {
        for (Line line : options.lines(camera == null ? ANY_CAMERA : camera)) {
            if (camera == null || !options.lines(ANY_CAMERA).contains(line)) {
                add(shapes, "line", camera, line.name(), List.of(line.from(), line.to()));
            }
        }
        for (Zone zone : options.zones(camera == null ? ANY_CAMERA : camera)) {
            if (camera == null || !options.zones(ANY_CAMERA).contains(zone)) {
                add(shapes, "zone", camera, zone.name(), zone.corners());
            }
        }
    }

    private static void add(ArrayNode shapes, String kind, @Nullable String camera, String name, List<Point> points) {
        ArrayNode array = shapes.addObject()
                .put("kind", kind)
                .put("camera", camera)
                .put("name", name)
                .putArray("points");
        points.forEach(point -> array.addArray().add(point.x()).add(point.y()));
    }
}
