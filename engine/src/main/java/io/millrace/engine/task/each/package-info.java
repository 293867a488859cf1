/**
 * A second model on each detection: any picture task runs on the crops of a task that finds boxes. The picture is
 * decoded once, and a frame's crops go through the second model together.
 */
@NullMarked
package io.millrace.engine.task.each;

import org.jspecify.annotations.NullMarked;
