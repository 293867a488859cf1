package io.millrace.jobs.internal.format;

import io.millrace.tasks.internal.settings.JobException;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;

/** A value of {@code kafka.format}. */
interface RecordFormat {
    String name();

    /** The keys that it reads for a picture task. They are refused with a format that does not list them. */
    List<Setting<?>> pictureSettings();

    /** Reads pictures as the settings say, or throws a {@link JobException}. */
    PictureReader pictureReader(Settings settings);

    /** The keys that it reads for the tensor task. */
    default List<Setting<?>> fieldSettings() {
        return List.of();
    }

    /** Reads records' fields as the settings say, or throws a {@link JobException}. */
    default FieldsReader fieldsReader(Settings settings) {
        throw settings.refusal(RecordFormats.FORMAT, name() + " is for the picture tasks");
    }
}
