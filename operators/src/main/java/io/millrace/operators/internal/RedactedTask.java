package io.millrace.operators.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.internal.source.ModelLocation;
import io.millrace.engine.task.Task;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A task that may go into a job graph: where one of its other models has a signed URL, it holds a stand-in. The
 * TaskManagers get engine files, so only the client needs the URL.
 *
 * @param otherModels the real location for each that the task now asks for
 */
public record RedactedTask<R>(Task<R> task, Map<String, String> otherModels) {
    public static <R> RedactedTask<R> of(Task<R> task) {
        Map<String, String> standIns = new HashMap<>();
        Map<String, String> real = new HashMap<>();
        for (String location : task.otherModels()) {
            String shown = ModelLocation.redacted(location);
            if (!shown.equals(location) && !standIns.containsKey(location)) {
                // Two models' URLs may differ only in their queries.
                String standIn = shown + "#" + standIns.size();
                standIns.put(location, standIn);
                real.put(standIn, location);
            }
        }
        Task<R> redacted = standIns.isEmpty() ? task : copy(task, standIns);
        Map<String, String> otherModels = new LinkedHashMap<>();
        redacted.otherModels().forEach(asked -> otherModels.put(asked, real.getOrDefault(asked, asked)));
        return new RedactedTask<>(redacted, otherModels);
    }

    /** Serialization reaches every string that a job graph would get, also in a user's task or one inside another. */
    @SuppressWarnings("unchecked")
    private static <R> Task<R> copy(Task<R> task, Map<String, String> replacements) {
        Map<String, Class<?>> classes = new HashMap<>();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            try (ObjectOutputStream out = new ObjectOutputStream(bytes) {
                {
                    enableReplaceObject(true);
                }

                @Override
                protected Object replaceObject(Object part) {
                    return part instanceof String text ? replacements.getOrDefault(text, text) : part;
                }

                @Override
                protected void annotateClass(Class<?> type) {
                    classes.put(type.getName(), type);
                }
            }) {
                out.writeObject(task);
            }
            try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
                /** The parts of a task may come from several class loaders. */
                @Override
                protected Class<?> resolveClass(ObjectStreamClass type) {
                    return requireNonNull(classes.get(type.getName()));
                }
            }) {
                return (Task<R>) in.readObject();
            }
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalArgumentException("a task must be serializable, to travel in a job graph: " + e, e);
        }
    }
}
