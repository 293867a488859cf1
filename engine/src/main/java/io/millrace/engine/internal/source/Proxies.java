package io.millrace.engine.internal.source;

import io.millrace.engine.ModelException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import okhttp3.HttpUrl;

/** Chooses a proxy by {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY}, unless Java's own settings name one. */
final class Proxies extends ProxySelector {
    private static final String IPV4 = "\\d{1,3}(\\.\\d{1,3}){3}";

    private final Environment environment;

    Proxies(Environment environment) {
        this.environment = environment;
    }

    static boolean isLoopback(String host) {
        return host.matches("localhost|127(\\.\\d+){3}|::1");
    }

    @Override
    public List<Proxy> select(URI target) {
        return Optional.ofNullable(HttpUrl.get(target))
                .flatMap(this::proxyFor)
                .map(proxy -> List.of(
                        new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(proxy.host(), proxy.port()))))
                .orElseGet(() -> getDefault().select(target));
    }

    @Override
    public void connectFailed(URI target, SocketAddress proxy, IOException failure) {}

    /** The {@code Proxy-Authorization} for the proxy that serves this URL, or empty. */
    String login(HttpUrl target) {
        return proxyFor(target).map(Http::basicLogin).orElse("");
    }

    private Optional<HttpUrl> proxyFor(HttpUrl target) {
        // Plain HTTP needs no pin on loopback, because it does not leave the machine.
        if (System.getProperty(target.scheme() + ".proxyHost") != null
                || (!target.isHttps() && isLoopback(target.host()))
                || isExempt(target)) {
            return Optional.empty();
        }
        String name = target.scheme() + "_proxy";
        return environment.get(name, name.toUpperCase(Locale.ROOT)).map(value -> {
            HttpUrl proxy = HttpUrl.parse(value.contains("://") ? value : "http://" + value);
            if (proxy == null || proxy.isHttps()) {
                throw new ModelException(name.toUpperCase(Locale.ROOT) + " must be http://[USER:PASSWORD@]HOST:PORT");
            }
            return proxy;
        });
    }

    private boolean isExempt(HttpUrl target) {
        String host = target.host();
        String rules = environment.get("no_proxy", "NO_PROXY").orElse("").toLowerCase(Locale.ROOT);
        return Arrays.stream(rules.split("[,\\s]+"))
                .map(rule -> rule.replaceFirst("^\\*?\\.", "").replaceAll("[\\[\\]]", ""))
                .anyMatch(rule -> rule.equals("*")
                        || (!rule.isEmpty() && ("." + host).endsWith("." + rule))
                        || ("." + host + ":" + target.port()).endsWith("." + rule)
                        || isInSubnet(host, rule));
    }

    private static boolean isInSubnet(String host, String rule) {
        if (!host.matches(IPV4) || !rule.matches(IPV4 + "/([12]?\\d|3[0-2])")) {
            return false;
        }
        String[] parts = rule.split("/");
        return (number(host) ^ number(parts[0])) >> (32 - Integer.parseInt(parts[1])) == 0;
    }

    private static long number(String address) {
        return Arrays.stream(address.split("\\.")).mapToLong(Long::parseLong).reduce(0, (high, low) -> high << 8 | low);
    }
}
