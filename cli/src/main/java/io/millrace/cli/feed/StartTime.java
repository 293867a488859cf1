package io.millrace.cli.feed;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time as ISO 8601, which without an offset is local time, or as milliseconds since 1970. */
final class StartTime implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
        try {
            Instant time = text.matches("\\d{1,15}") ? Instant.ofEpochMilli(Long.parseLong(text)) : parse(text);
            if (time.isBefore(Instant.EPOCH)) {
                throw new TypeConversionException("'" + text + "' is before 1970, where Kafka's time begins");
            }
            return time;
        } catch (DateTimeException e) {
            throw new TypeConversionException(
                    "'" + text + "' is not a time such as 2026-12-24T18:00:00Z, nor milliseconds since 1970");
        }
    }

    private static Instant parse(String text) {
        String dateAndTime = text.contains(":") ? text.replace(' ', 'T') : text + "T00:00";
        TemporalAccessor time =
                DateTimeFormatter.ISO_DATE_TIME.parseBest(dateAndTime, ZonedDateTime::from, LocalDateTime::from);
        return time instanceof LocalDateTime local
                ? local.atZone(ZoneId.systemDefault()).toInstant()
                : Instant.from(time);
    }
}
