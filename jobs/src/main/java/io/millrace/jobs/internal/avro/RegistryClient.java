package io.millrace.jobs.internal.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.tasks.internal.settings.JobException;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a Schema Registry until it answers, since its trouble is no record's fault. It holds only the names of the
 * login's variables, so the job graph and the log never have their values.
 */
final class RegistryClient implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(RegistryClient.class);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern URL = Pattern.compile("(?i)(https?://)(?:(.*)@)?([^@?#]+?)/*");
    private static final Pattern LOGIN = Pattern.compile("([^:]*:)?\\$\\{\\w+}");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final long MAX_PAUSE_MS = 5000;

    /** The registry's own codes for a missing subject, version and schema. A bare 404 comes from a wrong URL or a proxy. */
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    /** Gives an environment variable's value, or null. */
    interface Environment extends Serializable {
        @Nullable
        String get(String name);
    }

    private final String base;
    private final @Nullable String login;
    private final Environment environment;
    private transient @Nullable HttpClient http;

    RegistryClient(String url, Environment environment) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches() || !hasHost(parts.group(1) + parts.group(3))) {
            throw new IllegalArgumentException("must be one URL, such as http://localhost:8081");
        }
        this.base = parts.group(1) + parts.group(3);
        this.login = parts.group(2);
        this.environment = environment;
        if (login != null && !LOGIN.matcher(login).matches()) {
            throw new IllegalArgumentException(
                    "must take its password from the environment, as in https://${USER}:${PASSWORD}@host");
        }
    }

    /** The schema entry at a path, or nothing if the registry says that it has none. */
    Optional<JsonNode> get(String path) throws InterruptedException {
        HttpRequest request = request(path);
        for (long pauseMs = 100; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
            try {
                return ask(request);
            } catch (IOException e) {
                LOG.warn("Waiting for the schema registry at {}: {}", base, e.getMessage());
                Thread.sleep(pauseMs);
            }
        }
    }

    private Optional<JsonNode> ask(HttpRequest request) throws IOException, InterruptedException {
        HttpResponse<byte[]> response = send(request);
        int status = response.statusCode();
        JsonNode body = bodyOf(response);
        if (status == 200 && body.path("schema").isTextual()) {
            return Optional.of(body);
        } else if (status == 404 && NOT_FOUND.contains(body.path("error_code").asInt())) {
            return Optional.empty();
        }
        throw new IOException("it answers HTTP " + status
                + (status == 401 || status == 403
                        ? "; check the login in kafka.schema-registry"
                        : status < 500 ? " without a schema; check the URL" : ""));
    }

    /** A request's own timeout ends at the headers, and so would not cover a body that stalls. */
    private HttpResponse<byte[]> send(HttpRequest request) throws IOException, InterruptedException {
        if (http == null) {
            http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        }
        CompletableFuture<HttpResponse<byte[]>> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
        try {
            return response.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("it does not answer (" + Objects.requireNonNullElse(e.getCause(), e) + ")", e);
        } finally {
            response.cancel(true);
        }
    }

    private HttpRequest request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(base + path))
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        if (login != null) {
            String filled = VARIABLE.matcher(login)
                    .replaceAll(variable -> Matcher.quoteReplacement(valueOf(variable.group(1))));
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(filled.getBytes(UTF_8)));
        }
        return request.build();
    }

    private String valueOf(String variable) {
        String value = environment.get(variable);
        if (value == null) {
            throw new JobException(
                    "kafka.schema-registry needs the environment variable " + variable + ", which is not set");
        }
        return value;
    }

    private static JsonNode bodyOf(HttpResponse<byte[]> response) {
        try {
            return JSON.readTree(response.body());
        } catch (IOException notJson) {
            return JSON.missingNode();
        }
    }

    private static boolean hasHost(String url) {
        try {
            return URI.create(url).getHost() != null;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }
}
