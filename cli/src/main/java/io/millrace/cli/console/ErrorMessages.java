package io.millrace.cli.console;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import io.millrace.engine.RecordException;
import io.millrace.local.StartupException;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Turns an exception into what the user is told. */
public final class ErrorMessages {
    private ErrorMessages() {}

    /** A message that repeats arguments, without those that may be a URL with a password. */
    public static String withoutSecrets(String message) {
        return message.replaceAll("(?i)(rtsps?|https?):/[^\\s']*[@=][^']*", "$1://...");
    }

    public static String describe(Throwable error) {
        if (error instanceof UncheckedIOException wrapper) {
            return describe(requireNonNull(wrapper.getCause()));
        } else if (error instanceof NoSuchFileException missing) {
            return withoutSecrets(missing.getFile()) + ": no such file or folder";
        } else if (error instanceof AccessDeniedException denied) {
            return denied.getFile() + ": permission denied";
        } else if (error instanceof FileAlreadyExistsException taken) {
            return taken.getFile() + ": a file is in the way";
        }
        boolean expected = error instanceof CommandFailure
                || error instanceof ModelException
                || error instanceof RecordException
                || error instanceof StartupException
                || error instanceof JobException
                || error instanceof IOException;
        return expected ? String.valueOf(error.getMessage()) : error + "\nRun it again with --verbose to see where.";
    }
}
