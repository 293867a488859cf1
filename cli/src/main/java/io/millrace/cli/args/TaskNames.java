package io.millrace.cli.args;

import io.millrace.jobs.internal.task.TaskKind;
import io.millrace.jobs.internal.task.TaskKinds;
import java.util.Iterator;
import java.util.Optional;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a {@code TASK} argument, and lists the names for help and completion. */
public final class TaskNames implements ITypeConverter<TaskKind>, Iterable<String> {
    public static Optional<TaskKind> find(String name) {
        return TaskKinds.ALL.stream().filter(kind -> kind.name().equals(name)).findFirst();
    }

    @Override
    public TaskKind convert(String name) {
        return find(name)
                .orElseThrow(() -> new TypeConversionException("'" + name + "' is none of " + String.join(", ", this)));
    }

    @Override
    public Iterator<String> iterator() {
        return TaskKinds.ALL.stream().map(TaskKind::name).iterator();
    }
}
