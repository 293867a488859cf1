package io.millrace.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.Sasl;
import org.apache.flink.util.TemporaryClassLoaderContext;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

/** The job jar's Kafka client, in a class loader for each job as on a session cluster, against a token endpoint. */
class OAuthIT {
    private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.";
    private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

    @Test
    void eachJobOfAProcessGetsATokenAndASaslClientOfItsOwn() throws Exception {
        AtomicInteger tokens = new AtomicInteger();
        HttpServer endpoint = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        endpoint.createContext("/token", exchange -> {
            tokens.incrementAndGet();
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(("{\"access_token\": \"" + token() + "\"}").getBytes(UTF_8));
            exchange.close();
        });
        endpoint.start();
        String address = InetAddress.getLoopbackAddress().getHostAddress() + ":"
                + endpoint.getAddress().getPort();
        System.setProperty(ALLOWED_URLS, "http://" + address + "/token");
        try {
            logIn(address);
            logIn(address);
        } finally {
            System.clearProperty(ALLOWED_URLS);
            endpoint.stop(0);
        }

        assertThat(tokens).hasValue(2);
    }

    private static void logIn(String address) throws Exception {
        Properties properties = new Properties();
        properties.putAll(Map.of(
                "bootstrap.servers",
                address,
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "OAUTHBEARER",
                "sasl.login.callback.handler.class",
                OAUTH + "OAuthBearerLoginCallbackHandler",
                "sasl.oauthbearer.token.endpoint.url",
                "http://" + address + "/token",
                "sasl.jaas.config",
                OAUTH + "OAuthBearerLoginModule required clientId=\"a\" clientSecret=\"b\";"));
        URL[] jars = {
            Path.of("target/millrace-jobs-slim.jar").toUri().toURL(),
            Logger.class.getProtectionDomain().getCodeSource().getLocation()
        };
        try (URLClassLoader job = new URLClassLoader(jars, ClassLoader.getPlatformClassLoader());
                TemporaryClassLoaderContext ignored = TemporaryClassLoaderContext.of(job)) {
            job.loadClass("io.millrace.jobs.internal.broker.SaslClients")
                    .getMethod("registerFor", String.class)
                    .invoke(null, "OAUTHBEARER");
            Object admin = job.loadClass("org.apache.kafka.clients.admin.Admin")
                    .getMethod("create", Properties.class)
                    .invoke(null, properties);
            CallbackHandler handler = job.loadClass(OAUTH + "internals.OAuthBearerSaslClientCallbackHandler")
                    .asSubclass(CallbackHandler.class)
                    .getConstructor()
                    .newInstance();

            assertThat(Sasl.createSaslClient(new String[] {"OAUTHBEARER"}, null, "kafka", "broker", Map.of(), handler)
                            .getClass()
                            .getClassLoader())
                    .isSameAs(job);
            ((AutoCloseable) admin).close();
        }
    }

    /** A client reads a token's claims, and leaves its signature to the broker. */
    private static String token() {
        long now = Instant.now().getEpochSecond();
        return encode("{\"alg\": \"RS256\"}") + "."
                + encode("{\"sub\": \"job\", \"iat\": " + now + ", \"exp\": " + (now + 3600) + "}") + "."
                + encode("signature");
    }

    private static String encode(String part) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(UTF_8));
    }
}
