package io.millrace.jobs.internal.format;

import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The list of record formats, and the choice among them. */
public final class RecordFormats {
    private static final RecordFormat JSON = new JsonRecordFormat();
    private static final RecordFormat VIDEO = new VideoRecordFormat();
    private static final List<RecordFormat> ALL =
            List.of(VIDEO, JSON, AvroRecordFormat.PLAIN, AvroRecordFormat.CONFLUENT);

    static final Setting<RecordFormat> FORMAT = Setting.optional(
            "kafka.format",
            ValueType.oneOf(ALL, RecordFormat::name),
            "a picture, or NumPy arrays",
            "What a record's value is. `kafka.image-field` implies `json`.");

    /** The keys of all the formats, for a picture task. */
    public static final List<Setting<?>> PICTURE_SETTINGS = Stream.concat(
                    Stream.of(FORMAT), ofAllFormats(RecordFormat::pictureSettings))
            .toList();

    /** The keys of all the formats, for the tensor task. */
    public static final List<Setting<?>> FIELD_SETTINGS = Stream.concat(
                    Stream.of(FORMAT), ofAllFormats(RecordFormat::fieldSettings))
            .toList();

    private RecordFormats() {}

    /** Whether the job's records are clips. */
    public static boolean isVideo(Settings settings) {
        return settings.find(FORMAT).filter(VIDEO::equals).isPresent();
    }

    /** The reader of the job's format, or a {@link JobException} if a key belongs to another format. */
    public static PictureReader pictureReader(Settings settings) {
        Optional<RecordFormat> format =
                settings.find(FORMAT).or(() -> settings.find(ImageField.SETTING).map(pointer -> JSON));
        refuseOthersKeys(settings, format, RecordFormat::pictureSettings);
        return format.map(chosen -> chosen.pictureReader(settings)).orElse(StillPictures.PLAIN);
    }

    /** The same for the tensor task. Empty if the records are NumPy arrays. */
    public static Optional<FieldsReader> fieldsReader(Settings settings) {
        Optional<RecordFormat> format = settings.find(FORMAT);
        refuseOthersKeys(settings, format, RecordFormat::fieldSettings);
        return format.map(chosen -> chosen.fieldsReader(settings));
    }

    /** Whether the job's records are JSON. */
    public static boolean isJson(Settings settings) {
        return settings.find(FORMAT).map(JSON::equals).orElse(settings.isSet(ImageField.SETTING));
    }

    /** Whether the job's records are Avro, in either framing. */
    public static boolean isAvro(Settings settings) {
        return settings.find(FORMAT).filter(AvroRecordFormat.class::isInstance).isPresent();
    }

    private static void refuseOthersKeys(
            Settings settings, Optional<RecordFormat> format, Function<RecordFormat, List<Setting<?>>> keysOf) {
        List<Setting<?>> own = format.map(keysOf).orElse(List.of());
        JobException.throwIfAny(ofAllFormats(keysOf)
                .filter(setting -> settings.isSet(setting) && !own.contains(setting))
                .map(setting ->
                        settings.about(setting, "needs " + FORMAT.key() + " to be " + formatsWith(setting, keysOf)))
                .toList());
    }

    private static Stream<Setting<?>> ofAllFormats(Function<RecordFormat, List<Setting<?>>> keysOf) {
        return ALL.stream().flatMap(format -> keysOf.apply(format).stream()).distinct();
    }

    private static String formatsWith(Setting<?> setting, Function<RecordFormat, List<Setting<?>>> keysOf) {
        return ALL.stream()
                .filter(format -> keysOf.apply(format).contains(setting))
                .map(RecordFormat::name)
                .collect(Collectors.joining(" or "));
    }
}
