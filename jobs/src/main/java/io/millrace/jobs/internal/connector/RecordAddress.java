package io.millrace.jobs.internal.connector;

import java.io.Serializable;

/** Where a record is. It is written {@code TOPIC:PARTITION:OFFSET}. */
public record RecordAddress(String topic, int partition, long offset) implements Serializable {
    public static final String FORM = "[a-zA-Z0-9._-]+:[0-9]{1,9}:[0-9]{1,18}";

    /** From text that matches {@link #FORM}. */
    public static RecordAddress parse(String text) {
        String[] parts = text.split(":");
        return new RecordAddress(parts[0], Integer.parseInt(parts[1]), Long.parseLong(parts[2]));
    }

    @Override
    public String toString() {
        return topic + ":" + partition + ":" + offset;
    }
}
