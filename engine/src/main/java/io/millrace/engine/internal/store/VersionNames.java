package io.millrace.engine.internal.store;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names in a folder of numbered engine files: {@code 1.millrace}, {@code 2.millrace} and so on. */
public final class VersionNames {
    private static final Pattern NAME = Pattern.compile("(\\d{1,18})" + Pattern.quote(EngineFile.EXTENSION));

    private VersionNames() {}

    /** The version that a file's name gives, or -1 if it is not such a name. */
    public static long number(String fileName) {
        Matcher name = NAME.matcher(fileName);
        return name.matches() ? Long.parseLong(name.group(1)) : -1;
    }
}
