package io.millrace.engine.internal.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PassFailureTest {
    @RegisterExtension
    final PassFailures failures = new PassFailures();

    @Test
    void aBugIsLoggedWithItsStackTraceAndNamedAsOne() {
        RuntimeException bug = new ArithmeticException("/ by zero");

        assertThat(PassFailure.report("the pass", bug)).contains("the pass failed", "a bug in Millrace", "/ by zero");
        assertThat(failures.drain()).containsExactly(bug);
    }

    @Test
    void anInterruptedLoadIsNotABugAndIsNotSwallowed() {
        RuntimeException cancelled = new CancellationException();

        assertThatThrownBy(() -> PassFailure.report("the pass", cancelled)).isSameAs(cancelled);
    }
}
