package io.millrace.engine.internal.format.coreml;

import io.millrace.engine.ModelException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits MIL text into words, strings and punctuation, with one token of look-ahead. */
final class MilTokenizer {
    /** An unterminated string matches the rest of the text, which keeps tokenizing linear in time. */
    private static final Pattern TOKEN =
            Pattern.compile("[\\s\\uFEFF]*+(->|[\\w@.+-]++|\"(?:[^\"\\\\]++|\\\\.)*+\"?|.|\\z)", Pattern.DOTALL);

    private static final Pattern ESCAPE = Pattern.compile("\\\\([\"\\\\])");
    private static final int SHOWN_CHARS = 40;

    private final String text;
    private final Matcher matcher;
    private String ahead = "";

    MilTokenizer(String text) {
        this.text = text;
        this.matcher = TOKEN.matcher(text);
        advance();
    }

    boolean at(String token) {
        return ahead.equals(token);
    }

    boolean atString() {
        return ahead.length() > 1 && ahead.charAt(0) == '"';
    }

    boolean atWord() {
        return !ahead.isEmpty()
                && !at("->")
                && (Character.isLetterOrDigit(ahead.charAt(0)) || "_@.+-".indexOf(ahead.charAt(0)) >= 0);
    }

    /** Takes the token if it is next. */
    boolean accept(String token) {
        boolean found = at(token);
        if (found) {
            advance();
        }
        return found;
    }

    void expect(String... tokens) {
        for (String token : tokens) {
            if (!accept(token)) {
                throw expected("'" + token + "'");
            }
        }
    }

    String word() {
        if (!atWord()) {
            throw expected("a name or a number");
        }
        return advance();
    }

    String string() {
        String quoted = advance();
        return ESCAPE.matcher(quoted.substring(1, quoted.length() - 1)).replaceAll("$1");
    }

    /** The items between two brackets, with commas between them. */
    <T> List<T> list(String open, String close, Supplier<T> item) {
        expect(open);
        List<T> items = new ArrayList<>();
        while (!accept(close)) {
            if (!items.isEmpty()) {
                expect(",");
            }
            items.add(item.get());
        }
        return items;
    }

    /** Skips a bracketed group, if its opening bracket is next. */
    void skip(String open, String close) {
        for (int depth = accept(open) ? 1 : 0; depth > 0; advance()) {
            if (ahead.isEmpty()) {
                throw expected("'" + close + "'");
            }
            depth += at(open) ? 1 : at(close) ? -1 : 0;
        }
    }

    ModelException expected(String what) {
        String found = ahead.lines().findFirst().orElse("");
        return error("expected " + what + ", but "
                + (ahead.isEmpty()
                        ? "the text ends"
                        : "found " + found.substring(0, Math.min(found.length(), SHOWN_CHARS))));
    }

    ModelException error(String problem) {
        long line = text.chars().limit(matcher.start(1)).filter(c -> c == '\n').count() + 1;
        return new ModelException("line " + line + " of the program: " + problem);
    }

    private String advance() {
        String taken = ahead;
        ahead = matcher.region(taken.isEmpty() ? 0 : matcher.end(), text.length())
                        .lookingAt()
                ? matcher.group(1)
                : "";
        return taken;
    }
}
