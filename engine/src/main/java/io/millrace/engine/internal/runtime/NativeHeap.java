package io.millrace.engine.internal.runtime;

import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** The C library's heap. It keeps freed memory that lies between blocks still in use, until it is trimmed. */
final class NativeHeap {
    private NativeHeap() {}

    /** Returns the free pages to the system. Only HotSpot on Linux can; elsewhere they wait for the next load. */
    static void trim() {
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            new Object[0],
                            new String[0]);
        } catch (JMException unsupported) {
            // Nothing is lost but memory.
        }
    }
}
