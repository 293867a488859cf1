package io.millrace.operators.internal;

import io.millrace.engine.Engine;
import io.millrace.engine.EngineOptions;
import io.millrace.engine.Model;
import io.millrace.engine.internal.task.Leases;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The engines that are loaded in this JVM. Each is loaded for its first user, and freed with its last. */
final class EngineRegistry {
    /** The subtasks that share engines: those in one slot of a job, or in all its slots if {@code slot} is empty. */
    record Owner(String job, String slot) {}

    private record Key(Owner owner, String model, String options) {}

    private static final Map<Key, Entry> ENTRIES = new HashMap<>();

    private EngineRegistry() {}

    /** Leases an engine. The loader is called if there is none yet, while the users of other engines go on. */
    static Leases.Lease lease(Owner owner, Model model, EngineOptions options, Supplier<Engine> loader) {
        Key key = new Key(owner, model.loadKey(), options.loadKey());
        Entry entry;
        synchronized (ENTRIES) {
            entry = ENTRIES.computeIfAbsent(key, absent -> new Entry());
            entry.users++;
        }
        try {
            return new Leases.Lease(entry.engine(loader), () -> release(key, entry));
        } catch (RuntimeException | Error e) {
            release(key, entry);
            throw e;
        }
    }

    /** Frees whatever a job that has ended still holds. */
    static void closeAll(String job) {
        List<Entry> left = new ArrayList<>();
        synchronized (ENTRIES) {
            ENTRIES.entrySet().removeIf(held -> held.getKey().owner().job().equals(job) && left.add(held.getValue()));
        }
        left.forEach(Entry::close);
    }

    private static void release(Key key, Entry entry) {
        boolean last;
        synchronized (ENTRIES) {
            last = --entry.users == 0 && ENTRIES.remove(key, entry);
        }
        if (last) {
            entry.close();
        }
    }

    private static final class Entry {
        private int users;
        private @Nullable Engine engine;

        synchronized Engine engine(Supplier<Engine> loader) {
            if (engine == null) {
                engine = loader.get();
            }
            return engine;
        }

        synchronized void close() {
            if (engine != null) {
                engine.close();
            }
        }
    }
}
