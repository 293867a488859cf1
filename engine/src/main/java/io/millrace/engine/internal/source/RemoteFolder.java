package io.millrace.engine.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.engine.ModelException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A folder on a web server or on the hub, whose files are downloaded when a reader asks for them.
 *
 * @param base the folder's URL, which ends in a slash
 * @param listing where the hub lists the folder; null on other servers
 * @param named what the user said of the file that they named, by its URL without a query
 */
record RemoteFolder(
        Downloads downloads, URI base, @Nullable URI listing, String token, Map<URI, Downloads.Request> named)
        implements Folder {
    private static final Pattern PINNED = Pattern.compile("(.*?)(?:#sha256=(\\p{XDigit}{64}))?");
    private static final Pattern HUB =
            Pattern.compile("(?i)hf://([\\w.-]+/[\\w.-]+)(?:@([^/]+))?(?:/([^@]*?)/*)?(?:@(.+))?");

    /** Parses a URL or a hub name, which may end in {@code #sha256=} and the hash that the file must have. */
    static ModelLocation locate(String text, Map<String, String> environment, Downloads downloads) {
        Matcher pinned = PINNED.matcher(text);
        if (!pinned.matches()) {
            throw new ModelException("not a valid URL");
        }
        String sha256 = Objects.toString(pinned.group(2), "").toLowerCase(Locale.ROOT);
        try {
            return text.regionMatches(true, 0, "hf:", 0, 3)
                    ? onHub(pinned.group(1), sha256, environment, downloads)
                    : onServer(
                            new URI(pinned.group(1).replace(" ", "%20").replaceFirst("/+$", "")),
                            null,
                            "",
                            sha256,
                            downloads);
        } catch (URISyntaxException e) {
            // Not as the cause, which quotes the URL with its secrets.
            throw new ModelException("not a valid URL: " + e.getReason());
        }
    }

    private static ModelLocation onHub(String text, String sha256, Map<String, String> environment, Downloads downloads)
            throws URISyntaxException {
        Matcher name = HUB.matcher(text);
        if (!name.matches()) {
            throw new ModelException("a hub name is hf://owner/repo/path[@revision]");
        }
        String endpoint = environment
                .getOrDefault("HF_ENDPOINT", "https://huggingface.co")
                .replaceFirst("/+$", "");
        String revision = encode(Objects.toString(name.group(4), Objects.toString(name.group(2), "main")));
        String path = name.group(3) == null || name.group(3).isEmpty() ? "" : "/" + encodePath(name.group(3));
        return onServer(
                new URI(endpoint + "/" + name.group(1) + "/resolve/" + revision + path),
                new URI(endpoint + "/api/models/" + name.group(1) + "/tree/" + revision + path).resolve("."),
                environment.getOrDefault("HF_TOKEN", "").strip(),
                sha256,
                downloads);
    }

    private static ModelLocation onServer(
            URI url, @Nullable URI listing, String token, String sha256, Downloads downloads) {
        String path = Objects.toString(url.getRawPath(), "");
        if (url.getHost() == null || path.isEmpty()) {
            throw new ModelException("the URL names no file");
        }
        if (url.getScheme().equalsIgnoreCase("http")
                && listing == null
                && sha256.isEmpty()
                && !url.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
            throw new ModelException(
                    "plain http:// can be altered on the way; use https://, or end the URL in #sha256=HASH");
        }
        String name =
                URLDecoder.decode(path.substring(path.lastIndexOf('/') + 1).replace("+", "%2B"), UTF_8);
        URI base = url.resolve(".");
        Map<URI, Downloads.Request> named =
                Map.of(base.resolve(encode(name)), new Downloads.Request(url, token, sha256));
        return new ModelLocation(new RemoteFolder(downloads, base, listing, token, named), name);
    }

    @Override
    public Optional<Path> find(String name) throws IOException {
        URI url = base.resolve(encodePath(name));
        return downloads.fetch(named.getOrDefault(url, new Downloads.Request(url, token, "")));
    }

    @Override
    public List<String> list() throws IOException {
        Optional<Path> answer = listing == null
                ? Optional.empty()
                : downloads.fetch(
                        new Downloads.Request(URI.create(listing.toString().replaceFirst("/$", "")), token, ""));
        return answer.isEmpty()
                ? List.of()
                : new ObjectMapper()
                        .readTree(answer.get().toFile())
                        .valueStream()
                        .map(entry -> entry.path("path").asText().replaceFirst(".*/", ""))
                        .toList();
    }

    @Override
    public Folder child(String name) {
        String step = encode(name) + "/";
        return new RemoteFolder(
                downloads, base.resolve(step), listing == null ? null : listing.resolve(step), token, Map.of());
    }

    @Override
    public Optional<Folder> hubRoot() {
        return listing != null && base.toString().endsWith("/onnx/")
                ? Optional.of(new RemoteFolder(downloads, base.resolve(".."), listing.resolve(".."), token, Map.of()))
                : Optional.empty();
    }

    @Override
    public String absence() {
        return listing == null
                ? "the server has no such file, or refuses it"
                : "the hub has no such file, or refuses it; a private or gated model needs HF_TOKEN";
    }

    private static String encodePath(String path) {
        return encode(path).replace("%2F", "/");
    }

    private static String encode(String segment) {
        return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
    }
}
