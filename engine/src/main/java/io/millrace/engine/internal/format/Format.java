package io.millrace.engine.internal.format;

import io.millrace.engine.ModelException;
import java.util.List;

/** A reader for one model format. */
public interface Format {
    /** The name that users know, such as {@code OpenVINO IR}. */
    String name();

    /** Whether a file of this name is where a model of this format begins. */
    boolean isEntry(String fileName);

    /** Whether an entry is a model, where files of other kinds have such names too and a folder holds several. */
    default boolean isModel(String entry, ModelFiles files) {
        return true;
    }

    /** Entry names that the format fixes. They find a model in a folder that cannot be listed. */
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
