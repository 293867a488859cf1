package io.millrace.engine.internal.source;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import okhttp3.HttpUrl;

/**
 * The environment variables and the token file of Hugging Face's own clients.
 *
 * @param authorization the header's value, or empty
 */
record HubSettings(HttpUrl endpoint, String authorization, boolean offline) {
    static HubSettings of(Environment environment) {
        HttpUrl endpoint = HttpUrl.parse(environment.get("HF_ENDPOINT").orElse("https://huggingface.co"));
        if (endpoint == null) {
            throw new ModelException("HF_ENDPOINT is not a valid https:// URL");
        }
        String token = environment
                .get("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN")
                .orElseGet(() -> environment.isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN") ? "" : savedToken(environment));
        if (!token.matches("\\p{Graph}*")) {
            throw new ModelException("the Hugging Face token has spaces or other characters that no token has");
        }
        String login = Http.basicLogin(endpoint);
        return new HubSettings(
                Http.withoutLogin(endpoint).build(),
                login.isEmpty() && !token.isEmpty() ? "Bearer " + token : login,
                environment.isOn("HF_HUB_OFFLINE"));
    }

    @Override
    public String toString() {
        return endpoint.redact();
    }

    private static String savedToken(Environment environment) {
        Path home = Path.of(environment.get("HOME").orElse(System.getProperty("user.home")));
        Path caches = path(environment, "XDG_CACHE_HOME", home).orElse(home.resolve(".cache"));
        Path hubHome = path(environment, "HF_HOME", home).orElse(caches.resolve("huggingface"));
        Path file = path(environment, "HF_TOKEN_PATH", home).orElse(hubHome.resolve("token"));
        try {
            return Files.isReadable(file)
                    ? Files.readString(file).replace("\uFEFF", "").strip()
                    : "";
        } catch (IOException e) {
            throw new ModelException("cannot read the Hugging Face token in " + file + ": " + e, e);
        }
    }

    private static Optional<Path> path(Environment environment, String name, Path home) {
        return environment
                .get(name)
                .map(value -> value.startsWith("~/") ? home.resolve(value.substring(2)) : Path.of(value));
    }
}
