package io.millrace.cli.console;

import io.millrace.engine.internal.support.Progress;
import java.util.Locale;
import java.util.regex.Pattern;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;

/** What the user sees: results on standard output, and notes and progress on standard error. */
public final class Terminal {
    /** The launcher says whether standard error is a terminal, which Java 17 cannot tell. */
    public static final boolean INTERACTIVE = Boolean.getBoolean("millrace.terminal.err");

    /** Likewise for standard output. */
    public static final boolean SHOWS_RESULTS = Boolean.getBoolean("millrace.terminal.out");

    private static final int MIB = 1 << 20;
    private static final int BAR_WIDTH = 79;
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private Terminal() {}

    /** Prints a result. A reader that has gone, as {@code head} does, ends the command. */
    public static void result(String line) {
        System.out.println(plain(line));
        if (System.out.checkError()) {
            throw new CommandFailure("standard output is closed");
        }
    }

    public static void note(String line) {
        System.err.println(plain(line));
    }

    /** A bar for a number of items, which is -1 if it is not known. It shows only on a terminal. */
    public static Progress progress(String what, long total) {
        return INTERACTIVE ? bar(new ProgressBarBuilder(), what, total) : done -> {};
    }

    public static void showDownloads() {
        Progress.DISPLAY.set((name, totalBytes) -> {
            if (totalBytes < MIB) {
                return doneBytes -> {};
            } else if (INTERACTIVE) {
                return bar(new ProgressBarBuilder().setUnit(" MiB", MIB), name, totalBytes);
            }
            note("Downloading " + name + " (" + size(totalBytes) + ")");
            return doneBytes -> {};
        });
    }

    public static String size(long bytes) {
        return bytes < MIB
                ? String.format(Locale.ROOT, "%.1f KiB", bytes / 1024.0)
                : String.format(Locale.ROOT, "%.1f MiB", (double) bytes / MIB);
    }

    /** Text from a model or a record must not steer the terminal. */
    private static String plain(String text) {
        return CONTROL.matcher(text)
                .replaceAll(found -> String.format(
                        Locale.ROOT, "\\\\u%04x", (int) found.group().charAt(0)));
    }

    private static Progress bar(ProgressBarBuilder builder, String what, long total) {
        ProgressBar bar = builder.setTaskName(plain(what))
                .setInitialMax(total)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setConsumer(new ConsoleProgressBarConsumer(System.err, BAR_WIDTH))
                .build();
        return new Progress() {
            @Override
            public void update(long done) {
                bar.stepTo(done);
            }

            @Override
            public void close() {
                bar.close();
            }
        };
    }
}
