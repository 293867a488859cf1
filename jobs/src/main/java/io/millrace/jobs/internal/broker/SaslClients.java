package io.millrace.jobs.internal.broker;

import java.security.Provider;
import java.security.Security;
import java.util.Map;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import javax.security.sasl.SaslException;
import org.jspecify.annotations.Nullable;

/**
 * Gives each job the SASL client of its own copy of Kafka. Kafka registers its clients for the whole process, so the
 * first job's would serve all later ones: with OAuth they then cannot log in, and with SCRAM they depend on a class
 * loader that Flink has closed.
 */
public final class SaslClients extends Provider.Service implements SaslClientFactory {
    private static final String KAFKA = "org.apache.kafka.common.security.";
    private static final String SCRAM = "scram.internals.ScramSaslClient$ScramSaslClientFactory";
    private static final Map<String, String> FACTORIES = Map.of(
            "OAUTHBEARER", "oauthbearer.internals.OAuthBearerSaslClient$OAuthBearerSaslClientFactory",
            "SCRAM-SHA-256", SCRAM,
            "SCRAM-SHA-512", SCRAM);

    private SaslClients(Provider provider, String mechanism) {
        super(provider, "SaslClientFactory", mechanism, SaslClients.class.getName(), null, null);
    }

    /** Does so once for the process, if the mechanism needs it, or the environment names it. Like Kafka's own provider, it keeps one job's classes. */
    public static void registerFor(String mechanism) {
        if (FACTORIES.containsKey(mechanism) || mechanism.contains("${")) {
            Security.insertProviderAt(new Registration(), 1);
        }
    }

    @Override
    public Object newInstance(@Nullable Object unused) {
        return this;
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> properties) {
        return new String[] {getAlgorithm()};
    }

    /** Null for a handler that is not Kafka's, so that Java asks the next provider. */
    @Override
    public @Nullable SaslClient createSaslClient(
            String[] mechanisms,
            String user,
            String protocol,
            String server,
            Map<String, ?> properties,
            @Nullable CallbackHandler handler)
            throws SaslException {
        if (handler == null) {
            return null;
        }
        ClassLoader job = handler.getClass().getClassLoader();
        try {
            if (!Class.forName(KAFKA + "auth.AuthenticateCallbackHandler", false, job)
                    .isInstance(handler)) {
                return null;
            }
            return Class.forName(KAFKA + FACTORIES.get(getAlgorithm()), true, job)
                    .asSubclass(SaslClientFactory.class)
                    .getConstructor()
                    .newInstance()
                    .createSaslClient(mechanisms, user, protocol, server, properties, handler);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    private static final class Registration extends Provider {
        private static final long serialVersionUID = 1L;

        Registration() {
            super("Millrace", "1", "Kafka's SASL clients, from the class loader of the job that asks");
            FACTORIES.keySet().forEach(mechanism -> putService(new SaslClients(this, mechanism)));
        }
    }
}
