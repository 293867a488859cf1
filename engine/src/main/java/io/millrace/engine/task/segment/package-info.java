/**
 * Instance segmentation: from a picture to labelled objects with their outlines. It is detection with a mask for each
 * box, and the mask is traced into polygons so that a result stays small.
 */
@NullMarked
package io.millrace.engine.task.segment;

import org.jspecify.annotations.NullMarked;
