package io.millrace.engine.internal.source;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The folder that holds a model's files: a local one, or a remote one whose files are downloaded on demand. */
public interface Folder {
    /** The file at a relative path that has no {@code ..} in it, on this disk. Empty if there is no such file. */
    Optional<Path> find(String name) throws IOException;

    /** The names of the files and folders in this one. Empty if it cannot be listed. */
    List<String> list() throws IOException;

    /** The folder of this name in this one, which need not exist. */
    Folder child(String name);

    /** The folder above this one, if this is the {@code onnx} folder in which hub repositories keep their exports. */
    default Optional<Folder> hubRoot() {
        return Optional.empty();
    }

    /**
     * Called with all the files that a model was read from, in their order of use, before the model is run or kept.
     *
     * @throws io.millrace.engine.ModelException if they do not match the location's pin, or may be incomplete
     */
    default void verify(List<Path> opened) throws IOException {}

    /** What to tell the user of a model that is not found here. */
    default String absence() {
        return "no such file or folder";
    }
}
