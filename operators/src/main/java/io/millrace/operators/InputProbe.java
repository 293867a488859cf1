package io.millrace.operators;

import org.apache.flink.api.common.functions.Function;

/**
 * Tells an outage of a source from silence. To an operator both look the same, since no records arrive, so an idle
 * timeout counts only the time during which the probe succeeds.
 *
 * <pre>{@code
 * InputProbe folderIsMounted = () -> Files.isDirectory(Path.of("/mnt/latents"));
 * }</pre>
 *
 * <p>Each subtask in front of the keyed operator calls its own copy on a background thread, about twice a second or
 * twenty times per idle timeout, whichever is more often. A probe that is also a {@code RichFunction} is opened and
 * closed.
 */
@FunctionalInterface
public interface InputProbe extends Function {
    /** For {@code KafkaJob}'s source, which brings its own probe, and for one that is always reachable, fails the job when it is not, or reports its own backlog to Flink. */
    InputProbe NONE = () -> true;

    /**
     * Whether the source's system answers, and holds no records that the job is late in reading. The call may block
     * during an outage, and must then end on an interrupt. An exception counts as false.
     */
    boolean isCaughtUp() throws Exception;
}
