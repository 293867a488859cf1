package io.millrace.engine.internal.source;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.millrace.engine.ModelException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import okhttp3.HttpUrl;
import okhttp3.Response;
import org.jspecify.annotations.Nullable;

/** A repository on the Hugging Face hub. Its revision is resolved once, so that all files come from one commit. */
final class HubRepository implements Repository {
    private static final Pattern NAME =
            Pattern.compile("(?i)hf://([\\w.-]+/[\\w.-]+)(?:@([^/]+))?(?:/([^@]*?)/*)?(?:@(.+))?");
    private static final Pattern COMMIT = Pattern.compile("\\p{XDigit}{40}");
    private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]*)>[^,]*\\brel=\"?next\\b");
    private static final int MAX_PAGES = 1000;
    private static final long MAX_JSON_BYTES = 32 << 20;
    private static final ObjectMapper JSON = new ObjectMapper();

    /** One answer of the hub's API, with the address of its next page. */
    private record Page(JsonNode json, @Nullable HttpUrl next) {}

    private final String repository;
    private final String revision;
    private final String modelPath;
    private final HubSettings hub;
    private final Http http;
    private final DownloadCache cache;
    private String commit;
    private boolean askedForCommit;

    HubRepository(String text, Environment environment, Http http, DownloadCache cache) {
        Matcher name = NAME.matcher(text);
        if (!name.matches()) {
            throw new ModelException("a hub name is hf://owner/repo/path[@revision]");
        }
        this.repository = name.group(1);
        this.revision = requireNonNullElse(name.group(4), requireNonNullElse(name.group(2), "main"));
        this.modelPath = requireNonNullElse(name.group(3), "");
        this.hub = HubSettings.of(environment);
        this.http = http;
        this.cache = cache;
        this.commit = COMMIT.matcher(revision).matches() ? revision : "";
    }

    @Override
    public String modelPath() {
        return modelPath;
    }

    @Override
    public String cacheKey() {
        return keyOf(modelPath);
    }

    @Override
    public Optional<Path> download(String path) throws IOException {
        HttpUrl url = hub.endpoint()
                .newBuilder()
                .addPathSegments(repository + "/resolve")
                .addPathSegment(resolvedRevision())
                .addEncodedPathSegments(Repository.encodePath(path))
                .build();
        // A mirror may lack the API, and name the commit only with each file.
        return new FileDownload(http, cache, keyOf(path), path)
                .from(url, hub.authorization(), response -> adopt(Http.firstHeader(response, "X-Repo-Commit")));
    }

    @Override
    public List<String> list(String folder) throws IOException {
        HttpUrl.Builder first = api("tree", resolvedRevision());
        if (!folder.isEmpty()) {
            first.addEncodedPathSegments(Repository.encodePath(folder.substring(0, folder.length() - 1)));
        }
        List<String> names = new ArrayList<>();
        HttpUrl url = first.build();
        for (int pages = 0; url != null; pages++) {
            if (pages == MAX_PAGES) {
                throw new IOException("it has more than " + MAX_PAGES + " pages");
            }
            Page page = page(url);
            page.json().forEach(entry -> names.add(entry.path("path").asText().replaceFirst(".*/", "")));
            url = page.next();
        }
        return names;
    }

    @Override
    public boolean isOffline() {
        return hub.offline();
    }

    @Override
    public String accessHint() {
        return "a private or gated model needs HF_TOKEN or `hf auth login`, for an account that has access";
    }

    private String keyOf(String path) {
        return String.join(" ", hub.endpoint().toString(), repository, revision, path);
    }

    private String resolvedRevision() throws IOException {
        if (commit.isEmpty() && !askedForCommit) {
            askedForCommit = true;
            try {
                adopt(page(api("revision", revision).build()).json().path("sha").asText());
            } catch (RefusedException e) {
                // If the repository is closed to us, and not just a mirror's API, its files will be refused too.
            }
        }
        return commit.isEmpty() ? revision : commit;
    }

    private void adopt(String sha) {
        if (commit.isEmpty() && COMMIT.matcher(sha).matches()) {
            commit = sha;
        }
    }

    private HttpUrl.Builder api(String resource, String at) {
        return hub.endpoint()
                .newBuilder()
                .addPathSegments("api/models/" + repository + "/" + resource)
                .addPathSegment(at);
    }

    private Page page(HttpUrl url) throws IOException {
        // The address of a later page comes from the server, and may be on another host.
        boolean isOnHub = url.scheme().equals(hub.endpoint().scheme())
                && url.host().equals(hub.endpoint().host())
                && url.port() == hub.endpoint().port();
        if (hub.endpoint().isHttps() && !url.isHttps()) {
            throw new IOException("the server links away from https");
        }
        return http.get(() -> Http.request(url, isOnHub ? hub.authorization() : ""), () -> 0, HubRepository::pageOf);
    }

    private static Page pageOf(Response response) throws IOException {
        if (Http.isAbsent(response)) {
            return new Page(MissingNode.getInstance(), null);
        }
        Http.requireSuccess(response);
        Matcher link = NEXT_PAGE.matcher(String.join(",", response.headers("Link")));
        try {
            return new Page(
                    JSON.readTree(response.peekBody(MAX_JSON_BYTES).bytes()),
                    link.find() ? response.request().url().resolve(link.group(1)) : null);
        } catch (JacksonException e) {
            throw new RefusedException("its answer is not JSON");
        }
    }
}
