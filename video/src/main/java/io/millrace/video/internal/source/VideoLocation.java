package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a video is: a file, a pipe or a URL. Only {@link #url} has a URL's secrets, and it goes nowhere but to FFmpeg. */
public final class VideoLocation {
    /** What a location is, which decides how often it can be read and where its time comes from. */
    public enum Kind {
        FILE,
        PIPE,
        NETWORK
    }

    public static final VideoLocation STANDARD_INPUT = new VideoLocation(Kind.PIPE, "pipe:0", "stdin");

    private static final Pattern URL = Pattern.compile("(?s)([a-zA-Z][a-zA-Z0-9+.-]*)://(.*)");
    private static final Pattern PLAIN_HOST = Pattern.compile("(?s)(\\[[^]]*]|[^:@/?#]*)(:\\d+)?([/?#].*)?");
    private static final Pattern WITHOUT_USER = Pattern.compile("(?s)(\\[[^]]*]|[^:@/?#]*)([/?#].*)?");
    private static final Pattern HOST_AFTER_USER = Pattern.compile("@(\\[[^]]*]|[\\w.-]+)(:\\d+)?([/?]|$)");

    /** Cameras also take passwords in the query, and in paths such as {@code /user=a&password=b}. */
    private static final Pattern PARAMETERS = Pattern.compile("(?s)(/[^/?#]*[=;&]|[?#]).*");

    private final Kind kind;
    private final String url;
    private final String name;

    private VideoLocation(Kind kind, String url, String name) {
        this.kind = kind;
        this.url = url;
        this.name = name;
    }

    /** A file, or a named pipe. Its name is never taken for a URL. */
    public static VideoLocation of(Path file) {
        return new VideoLocation(
                Files.exists(file) && !Files.isRegularFile(file) ? Kind.PIPE : Kind.FILE,
                "file:" + file,
                file.toString());
    }

    public static boolean isUrl(String text) {
        return URL.matcher(text).matches();
    }

    /**
     * An RTSP or HTTP address. A password may be typed as it is, or percent-encoded.
     *
     * @throws RecordException for another scheme
     */
    public static VideoLocation ofUrl(String text) {
        Matcher parts = URL.matcher(text);
        String scheme = parts.matches() ? parts.group(1).toLowerCase(Locale.ROOT) : "";
        if (!scheme.matches("rtsps?|https?")) {
            throw new RecordException(
                    FailureKind.UNSUPPORTED_FORMAT,
                    "a URL must start with rtsp://, rtsps://, http:// or https://, not " + scheme + "://");
        }
        String rest = parts.group(2);
        List<Integer> userEnds = WITHOUT_USER.matcher(rest).matches()
                ? List.of()
                : HOST_AFTER_USER
                        .matcher(rest)
                        .results()
                        .map(MatchResult::start)
                        .toList();
        if (userEnds.size() > 1
                || (userEnds.size() == 1) == PLAIN_HOST.matcher(rest).matches()) {
            // It is not certain where the password ends, so nothing is shown.
            return new VideoLocation(Kind.NETWORK, scheme + "://" + rest, scheme + "://...");
        }
        int hostStart = userEnds.isEmpty() ? 0 : userEnds.get(0) + 1;
        String user = rest.substring(0, hostStart)
                .replace("/", "%2F")
                .replace("?", "%3F")
                .replace("#", "%23")
                .replace("+", "%2B");
        String address = rest.substring(hostStart);
        return new VideoLocation(
                Kind.NETWORK,
                scheme + "://" + user + address,
                scheme + "://" + PARAMETERS.matcher(address).replaceFirst(""));
    }

    public Kind kind() {
        return kind;
    }

    String url() {
        return url;
    }

    boolean isRtsp() {
        return url.startsWith("rtsp");
    }

    boolean isEncrypted() {
        return url.startsWith("rtsps") || url.startsWith("https");
    }

    /** What messages call it. */
    @Override
    public String toString() {
        return name;
    }
}
