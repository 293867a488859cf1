package io.millrace.engine.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails a test in which a {@link PassFailure} is reported, so that a fallback cannot hide a bug from it. */
public final class PassFailures extends AbstractAppender implements BeforeEachCallback, AfterEachCallback {
    private final Logger logger = (Logger) LogManager.getLogger(PassFailure.class);
    private final List<Throwable> causes = new CopyOnWriteArrayList<>();

    public PassFailures() {
        super("pass failures", null, null, false, Property.EMPTY_ARRAY);
    }

    /** Returns the causes so far, and forgets them. */
    List<Throwable> drain() {
        List<Throwable> drained = List.copyOf(causes);
        causes.clear();
        return drained;
    }

    @Override
    public void append(LogEvent event) {
        causes.add(event.getThrown());
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        start();
        logger.addAppender(this);
        logger.setLevel(Level.WARN);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logger.removeAppender(this);
        assertThat(drain()).as("passes that failed").isEmpty();
    }
}
