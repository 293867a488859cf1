package io.millrace.engine.internal.source;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import org.jspecify.annotations.Nullable;

/** The folder on a web server that holds the file or folder that a URL names. */
final class WebRepository implements Repository {
    private static final Pattern SIGNATURE = Pattern.compile("(?i)sig|signature|x-(amz|goog)-signature");

    /** The query parameters that come with a signature at S3, CloudFront, Google Cloud Storage and Azure. */
    private static final Pattern SIGNING = Pattern.compile("(?i)sig|signature|x-(amz|goog)-.*|expires|policy"
            + "|key-pair-id|awsaccesskeyid|googleaccessid|s(v|t|e|p|r|s|i|rt|pr|ip|k[a-z]+)");

    private final HttpUrl url;
    private final String authorization;
    private final String username;
    private final Http http;
    private final DownloadCache cache;
    private @Nullable Path modelFile;

    WebRepository(String text, boolean isPinned, Http http, DownloadCache cache) {
        HttpUrl typed = HttpUrl.parse(text);
        if (typed == null) {
            throw new ModelException("not a valid URL; in a password, write / as %2F, ? as %3F and # as %23");
        }
        this.url = Http.withoutLogin(typed)
                .encodedPath(typed.encodedPath().replaceFirst("(?<=.)/+$", ""))
                .fragment(null)
                .build();
        this.authorization = Http.basicLogin(typed);
        this.username = typed.username();
        this.http = http;
        this.cache = cache;
        if (modelPath().isEmpty()) {
            throw new ModelException("the URL names no file");
        }
        if (!url.isHttps() && !isPinned && !Proxies.isLoopback(url.host())) {
            throw new ModelException(
                    "plain http:// can be altered on the way; use https://, or end the URL in #sha256=HASH");
        }
    }

    @Override
    public String modelPath() {
        // An encoded slash, as in Firebase's URLs, is part of the name.
        return (isHubExport() ? "onnx/" : "")
                + url.pathSegments().get(url.pathSize() - 1).replace("/", "%2F");
    }

    @Override
    public String cacheKey() {
        HttpUrl.Builder unsigned = url.newBuilder().username(username);
        if (isSigned()) {
            url.queryParameterNames().stream()
                    .filter(SIGNING.asMatchPredicate())
                    .forEach(unsigned::removeAllQueryParameters);
        }
        return unsigned.toString();
    }

    @Override
    public Optional<Path> download(String path) throws IOException {
        if (path.equals(modelPath())) {
            Optional<Path> file = download(url, path);
            modelFile = file.orElse(null);
            return file;
        }
        HttpUrl beside = requireNonNull(url.resolve((isHubExport() ? "../" : "./") + Repository.encodePath(path)));
        return url.query() == null ? download(beside, path) : downloadOrUseQuery(beside, path);
    }

    /** The query may hold a token for the whole folder, and a server may hide its files from those without one. */
    private Optional<Path> downloadOrUseQuery(HttpUrl beside, String path) throws IOException {
        HttpUrl withQuery = beside.newBuilder().encodedQuery(url.encodedQuery()).build();
        Optional<Path> open;
        try {
            open = download(beside, path);
        } catch (RefusedException e) {
            return download(withQuery, path);
        }
        try {
            // A server that picks the file by its query gives the model under any name.
            return open.isPresent() ? open : download(withQuery, path).filter(file -> !file.equals(modelFile));
        } catch (RefusedException e) {
            if (isSigned()) {
                throw e;
            }
            // The query means something only for the model's own file, as an object's version does.
            return open;
        }
    }

    /** Whether it is a hub's download link into the folder {@code onnx}, whose configuration lies one folder up. */
    private boolean isHubExport() {
        return url.encodedPath().matches(".*/resolve/.+/onnx/[^/]+");
    }

    @Override
    public boolean isSigned() {
        return url.queryParameterNames().stream().anyMatch(SIGNATURE.asMatchPredicate());
    }

    @Override
    public String accessHint() {
        return "check the URL's login or signature";
    }

    private Optional<Path> download(HttpUrl from, String path) throws IOException {
        return new FileDownload(http, cache, cacheKey() + " " + path, path).from(from, authorization, response -> {});
    }
}
