package io.millrace.engine.internal.format;

import io.millrace.engine.ModelException;
import java.util.List;

/** Recognises and imports one model format. */
public interface Format {
    /** The name that users know, such as {@code OpenVINO IR}. */
    String name();

    /** Whether a file of this name may be a model's entry file: the one that is read first, and names the others. */
    boolean isEntry(String fileName);

    /**
     * Looks inside a file, for a format whose extension other files have too. It is asked only if a folder has several
     * candidates.
     */
    default boolean isModel(String entry, ModelFiles files) {
        return true;
    }

    /** Entry files whose names the format prescribes. They find a model in a remote folder that cannot be listed. */
    default List<String> fixedEntries() {
        return List.of();
    }

    /**
     * Reads a model.
     *
     * @throws ModelException if it is damaged or unsupported; the caller puts the model's name before the message
     */
    ImportedModel read(String entry, ModelFiles files);
}
