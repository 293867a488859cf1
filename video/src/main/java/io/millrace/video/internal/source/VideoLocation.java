package io.millrace.video.internal.source;

import io.millrace.engine.FailureKind;
import io.millrace.engine.RecordException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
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
    private static final Pattern HOST_AFTER_USER = Pattern.compile("@(\\[[^]]*]|[\\w.-]+)(:\\d+)?([/?]|$)");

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
        Matcher host = HOST_AFTER_USER.matcher(rest);
        int userEnd = !PLAIN_HOST.matcher(rest).matches() && host.find() ? host.start() : 0;
        String user = rest.substring(0, userEnd)
                .replace("/", "%2F")
                .replace("?", "%3F")
                .replace("#", "%23")
                .replace("+", "%2B");
        return new VideoLocation(
                Kind.NETWORK, scheme + "://" + user + rest.substring(userEnd), scheme + "://" + withoutSecrets(rest));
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

    /** Cameras take passwords before the host, in the query, and in paths such as {@code /user=a&password=b}. */
    private static String withoutSecrets(String address) {
        int parameter = address.indexOf('=');
        int at = address.lastIndexOf('@');
        if (parameter >= 0 && parameter < at && PLAIN_HOST.matcher(address).matches()) {
            at = -1;
        } else if (parameter >= 0 && parameter < at && address.indexOf('@') < parameter) {
            at = address.lastIndexOf('@', parameter);
        }
        return address.substring(at + 1).replaceFirst("(?s)(/[^/?#]*[=;&]|[?#]).*", "");
    }
}
