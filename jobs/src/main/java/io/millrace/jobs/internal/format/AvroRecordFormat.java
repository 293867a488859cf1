package io.millrace.jobs.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.engine.Limits;
import io.millrace.engine.RecordException;
import io.millrace.engine.task.PictureTask;
import io.millrace.jobs.internal.avro.AvroToJson;
import io.millrace.jobs.internal.avro.SchemaFile;
import io.millrace.jobs.internal.avro.SchemaRegistry;
import io.millrace.jobs.internal.avro.WriterSchemas;
import io.millrace.jobs.internal.kafka.KafkaRecord;
import io.millrace.operators.Inference;
import io.millrace.operators.ModelSettings;
import io.millrace.operators.Prediction;
import io.millrace.tasks.internal.ModelKeys;
import io.millrace.tasks.internal.settings.Setting;
import io.millrace.tasks.internal.settings.Settings;
import io.millrace.tasks.internal.settings.ValueType;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/**
 * Records whose value is one Avro record.
 *
 * @param schemaKey the key that says where the writer's schema is
 */
record AvroRecordFormat(String name, Setting<String> schemaKey, Function<String, WriterSchemas> schemas)
        implements RecordFormat {
    static final AvroRecordFormat PLAIN = new AvroRecordFormat(
            "avro",
            Setting.optional(
                    "kafka.schema",
                    ValueType.FILE,
                    "none",
                    "For `avro`, the `.avsc` file of the schema that the records were written with."),
            SchemaFile::read);
    static final AvroRecordFormat CONFLUENT = new AvroRecordFormat(
            "avro-confluent",
            Setting.optional(
                    "kafka.schema-registry",
                    ValueType.LOCATION,
                    "none",
                    "For `avro-confluent`, the registry's URL. A login is written as `https://${USER}:${PASSWORD}@host`, and is read from each TaskManager's environment."),
            SchemaRegistry::at);

    @Override
    public List<Setting<?>> pictureSettings() {
        return List.of(ImageField.SETTING, schemaKey);
    }

    @Override
    public List<Setting<?>> fieldSettings() {
        return List.of(schemaKey);
    }

    @Override
    public PictureReader pictureReader(Settings settings) {
        return new Pictures(reader(settings, required(settings, ImageField.SETTING)));
    }

    @Override
    public FieldsReader fieldsReader(Settings settings) {
        return reader(settings, null);
    }

    private Reader reader(Settings settings, @Nullable String pictureField) {
        try {
            return new Reader(schemas.apply(required(settings, schemaKey)), pictureField, ModelKeys.limits(settings));
        } catch (IllegalArgumentException e) {
            throw settings.refusal(schemaKey, String.valueOf(e.getMessage()));
        }
    }

    private String required(Settings settings, Setting<String> key) {
        return settings.find(key)
                .orElseThrow(() -> settings.refusal(RecordFormats.FORMAT, name + " needs " + key.key()));
    }

    private record Reader(WriterSchemas schemas, @Nullable String pictureField, Limits limits) implements FieldsReader {
        @Override
        public DecodedRecord decode(KafkaRecord record) throws InterruptedException {
            try {
                byte[] value = limits.check(record.value());
                AvroToJson decoded =
                        AvroToJson.decode(schemas.of(value), value, schemas.headerBytes(), pictureField, limits);
                return new DecodedRecord(record, decoded.json(), decoded.picture(), null);
            } catch (RecordException e) {
                return new DecodedRecord(record, null, null, e.failure());
            }
        }
    }

    private record Pictures(Reader reader) implements PictureReader {
        @Override
        public <R> DataStream<Prediction<PictureRecord, R>> infer(
                DataStream<KafkaRecord> records, ModelSettings model, PictureTask<R> task, RecordCheck check) {
            return Inference.of(model, task)
                    .applyTo(reader.applyTo(records), record -> {
                        check.check(record.source());
                        return record.pictureOrThrow();
                    })
                    .uid("millrace-inference")
                    .map(Pictures::describe, Inference.predictionType(TypeInformation.of(PictureRecord.class), task))
                    .name("Read")
                    .uid("millrace-read");
        }

        @Override
        public byte @Nullable [] encoded(KafkaRecord record) throws InterruptedException {
            return reader.decode(record).pictureOrThrow();
        }

        private static <R> Prediction<PictureRecord, R> describe(Prediction<DecodedRecord, R> prediction) {
            byte[] json = prediction.record().json();
            PictureRecord picture = new PictureRecord(
                    prediction.record().source(), null, json == null ? null : new String(json, UTF_8));
            return new Prediction<>(picture, prediction.model(), prediction.answer(), prediction.failure());
        }
    }
}
