/**
 * One class for each value of the {@code task} key, with all that the commands, SQL and jobs need to know of it. They
 * loop over {@link io.millrace.tasks.internal.TaskTypes}, so a new picture task is its own class and one line there.
 */
@NullMarked
package io.millrace.tasks.internal;

import org.jspecify.annotations.NullMarked;
