package io.millrace.cli.args;

import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reports a number that is not above 0 as a usage error. */
public final class Positive {
    private Positive() {}

    /** A count. */
    public static final class Whole implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("0*[1-9]\\d{0,8}")) {
                throw new TypeConversionException("'" + text + "' is not a whole number above 0");
            }
            return Integer.valueOf(text);
        }
    }

    /** A rate or a time. */
    public static final class Real implements ITypeConverter<Double> {
        @Override
        public Double convert(String text) {
            if (!text.matches("\\d{0,9}\\.?\\d{1,9}") || Double.parseDouble(text) == 0) {
                throw new TypeConversionException("'" + text + "' is not a number above 0");
            }
            return Double.valueOf(text);
        }
    }
}
