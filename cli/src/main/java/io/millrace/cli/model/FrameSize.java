package io.millrace.cli.model;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The size of a video's frames, in pixels. */
record FrameSize(int width, int height) {
    static final FrameSize FULL_HD = new FrameSize(1920, 1080);

    long pixels() {
        return (long) width * height;
    }

    @Override
    public String toString() {
        return width + "x" + height;
    }

    static final class Converter implements ITypeConverter<FrameSize> {
        @Override
        public FrameSize convert(String text) {
            if (!text.matches("[1-9]\\d{0,4}x[1-9]\\d{0,4}")) {
                throw new TypeConversionException("'" + text + "' is not a size such as 1920x1080");
            }
            String[] sides = text.split("x");
            return new FrameSize(Integer.parseInt(sides[0]), Integer.parseInt(sides[1]));
        }
    }
}
