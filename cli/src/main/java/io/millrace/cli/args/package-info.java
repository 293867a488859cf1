/**
 * The arguments and options that several commands share. It also finds the files that they name, and names the files
 * that they write.
 */
@NullMarked
package io.millrace.cli.args;

import org.jspecify.annotations.NullMarked;
