package io.millrace.cli.args;

import io.millrace.tasks.internal.TaskType;
import io.millrace.tasks.internal.TaskTypes;
import java.util.Iterator;
import java.util.Optional;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a {@code TASK} argument, and lists the names for help and completion. */
public final class TaskNames implements ITypeConverter<TaskType>, Iterable<String> {
    public static Optional<TaskType> find(String name) {
        return TaskTypes.ALL.stream().filter(type -> type.name().equals(name)).findFirst();
    }

    @Override
    public TaskType convert(String name) {
        return find(name)
                .orElseThrow(() -> new TypeConversionException("'" + name + "' is none of " + String.join(", ", this)));
    }

    @Override
    public Iterator<String> iterator() {
        return TaskTypes.ALL.stream().map(TaskType::name).iterator();
    }

    /** Lists the picture tasks alone. */
    public static final class OfPictures implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return TaskTypes.PICTURES.stream().map(TaskType::name).iterator();
        }
    }
}
