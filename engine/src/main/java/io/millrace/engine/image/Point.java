package io.millrace.engine.image;

import java.io.Serializable;

/** A place in a picture, in pixels from its top left corner. */
public record Point(double x, double y) implements Serializable {}
