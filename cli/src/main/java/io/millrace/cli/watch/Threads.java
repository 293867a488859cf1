package io.millrace.cli.watch;

import org.apache.kafka.common.errors.InterruptException;

/** Threads that work until they are interrupted, and never keep the process alive. */
final class Threads {
    interface Work {
        void run() throws InterruptedException;
    }

    private Threads() {}

    static Thread start(String name, Work work) {
        Thread thread = daemon(name, () -> {
            try {
                work.run();
            } catch (InterruptedException | InterruptException stopped) {
                Thread.currentThread().interrupt();
            }
        });
        thread.start();
        return thread;
    }

    static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
