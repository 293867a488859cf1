package io.millrace.jobs.internal.format;

import io.millrace.engine.RecordException;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records whose value is a JSON object. */
record JsonRecordFormat() implements RecordFormat {
    @Override
    public String name() {
        return "json";
    }

    @Override
    public List<Setting<?>> pictureSettings() {
        return List.of(ImageField.SETTING);
    }

    @Override
    public PictureReader pictureReader(Settings settings) {
        ImageField field = ImageField.of(settings)
                .orElseThrow(() -> settings.refusal(
                        RecordFormats.FORMAT, "json needs " + ImageField.SETTING.key() + " to find the picture"));
        return new StillPictures(
                record -> field.picture(record.value()),
                record -> new PictureRecord(record, null, otherFields(field, record)));
    }

    @Override
    public FieldsReader fieldsReader(Settings settings) {
        return record -> new DecodedRecord(record, record.value(), null, null);
    }

    private static @Nullable String otherFields(ImageField field, KafkaRecord record) {
        try {
            return field.rest(record.value());
        } catch (RecordException e) {
            // Getting the picture fails in the same way, inside the operator that counts failures.
            return null;
        }
    }
}
