package io.millrace.cli.run;

import io.millrace.cli.console.CommandFailure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The checkpoint that a run goes on from. The others are kept until this run has made one of its own, since they are
 * the way back if this one proves unusable.
 */
final class ResumePoint {
    private final StateFolder state;
    private final List<Checkpoint> found;
    private final Checkpoint chosen;
    private final List<Path> obsolete;
    private boolean superseded;

    private ResumePoint(StateFolder state, List<Checkpoint> found, Checkpoint chosen) throws IOException {
        this.state = state;
        this.found = found;
        this.chosen = chosen;
        // Flink takes over the chosen one, and deletes it in its time.
        obsolete = state.checkpointFolders().stream()
                .filter(folder -> !folder.equals(chosen.folder()))
                .toList();
    }

    /**
     * The newest checkpoint; empty if there is none. The results of a damaged one may have been committed, and an older
     * one would give them again, so only a job that allows repeats passes over it.
     *
     * @throws CommandFailure if there are checkpoints, but none to go on from
     */
    static Optional<ResumePoint> find(StateFolder state, boolean exactlyOnce) throws IOException {
        List<Checkpoint> found = state.completed();
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Checkpoint newest = found.get(0);
        Optional<Checkpoint> whole = found.stream().filter(Checkpoint::isWhole).findFirst();
        if (!newest.isWhole() && (exactlyOnce || whole.isEmpty())) {
            throw damaged(state, found, newest, newest.damage().orElseThrow());
        }
        return Optional.of(new ResumePoint(state, found, whole.orElseThrow()));
    }

    Path folder() {
        return chosen.folder();
    }

    /** What to tell the user at the start. */
    String announcement() {
        String resuming = "Resuming from " + folder() + "; --fresh starts over.";
        Checkpoint newest = found.get(0);
        return newest.damage()
                .map(damage -> "millrace: warning: the newest checkpoint, " + newest.folder() + ", is damaged: "
                        + damage + ". Results that were written after the older one are repeated.\n" + resuming)
                .orElse(resuming);
    }

    /** Throws if a failure's trace shows that the checkpoint cannot be restored; Flink would try again and again. */
    void checkRestore(String trace) {
        if (superseded) {
            return;
        } else if (trace.contains("Failed to rollback to checkpoint")) {
            throw state.unusable("it holds the state of another kind of job");
        } else if (trace.contains("BackendBuildingException")) {
            String cause = trace.lines()
                    .filter(line -> line.startsWith("Caused by: "))
                    .reduce((outer, inner) -> inner)
                    .map(line -> " (" + line.substring("Caused by: ".length()) + ")")
                    .orElse("");
            throw damaged(state, found, chosen, "its state cannot be read" + cause);
        }
    }

    /** Deletes what earlier runs left, now that this one has a checkpoint of its own or has finished. */
    void supersede() {
        if (!superseded) {
            superseded = true;
            try {
                state.delete(obsolete);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private static CommandFailure damaged(StateFolder state, List<Checkpoint> found, Checkpoint bad, String damage) {
        String reason = bad.folder() + " is damaged: " + damage;
        for (int older = found.indexOf(bad) + 1; older < found.size(); older++) {
            if (found.get(older).isWhole()) {
                List<String> newer = found.subList(0, older).stream()
                        .map(checkpoint -> checkpoint.folder().toString())
                        .toList();
                return state.unusable(reason + ".\nDelete " + String.join(" and ", newer) + " to resume from "
                        + found.get(older).folder().getFileName()
                        + ". That loses nothing, but repeats the results that were committed after it");
            }
        }
        return state.unusable(reason);
    }
}
