package io.millrace.operators.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.junit.jupiter.api.Test;

class NamedCountersTest {
    @Test
    void namesPastTheFirstHundredShareOneCounter() {
        Map<String, Counter> registered = new HashMap<>();
        NamedCounters counters =
                new NamedCounters(name -> registered.computeIfAbsent(name, key -> new SimpleCounter()));

        for (int i = 0; i < 2000; i++) {
            counters.of("class " + i % 1000).inc();
        }

        assertThat(registered).hasSize(101);
        assertThat(registered.get("class 99").getCount()).isEqualTo(2);
        assertThat(registered.get("_other").getCount()).isEqualTo(1800);
    }
}
