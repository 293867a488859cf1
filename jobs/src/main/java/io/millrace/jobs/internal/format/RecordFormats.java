package io.millrace.jobs.internal.format;

import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The list of record formats, and the choice among them. */
public final class RecordFormats {
    private static final RecordFormat JSON = new JsonRecordFormat();
    private static final RecordFormat VIDEO = new VideoRecordFormat();
    private static final List<RecordFormat> ALL = List.of(VIDEO, JSON);

    static final Setting<RecordFormat> FORMAT = Setting.optional(
            "kafka.format",
            ValueType.oneOf(ALL, RecordFormat::name),
            "the value is the picture",
            "What a record's value is. `kafka.image-field` implies `json`.");

    /** The keys of all the formats, for a picture task. */
    public static final List<Setting<?>> PICTURE_SETTINGS =
            Stream.concat(Stream.of(FORMAT), formatsPictureSettings()).toList();

    private RecordFormats() {}

    /** Whether the job's records are clips. */
    public static boolean isVideo(Settings settings) {
        return settings.find(FORMAT).filter(VIDEO::equals).isPresent();
    }

    /** The reader of the job's format, or a {@link JobException} if a key belongs to another format. */
    public static PictureReader pictureReader(Settings settings) {
        Optional<RecordFormat> format =
                settings.find(FORMAT).or(() -> settings.find(ImageField.SETTING).map(pointer -> JSON));
        List<Setting<?>> own = format.map(RecordFormat::pictureSettings).orElse(List.of());
        JobException.throwIfAny(formatsPictureSettings()
                .filter(setting -> settings.isSet(setting) && !own.contains(setting))
                .map(setting -> settings.about(setting, "needs " + FORMAT.key() + " to be " + formatsWith(setting)))
                .toList());
        return format.map(chosen -> chosen.pictureReader(settings)).orElse(StillPictures.PLAIN);
    }

    private static Stream<Setting<?>> formatsPictureSettings() {
        return ALL.stream().flatMap(format -> format.pictureSettings().stream()).distinct();
    }

    private static String formatsWith(Setting<?> setting) {
        return ALL.stream()
                .filter(format -> format.pictureSettings().contains(setting))
                .map(RecordFormat::name)
                .collect(Collectors.joining(" or "));
    }
}
