package io.millrace.engine.internal.format.tfjs;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.EnumDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.millrace.engine.ModelException;
import java.io.IOException;
import java.util.Objects;

/**
 * Parses protobuf messages from TensorFlow.js's JSON. Older converters wrote bytes as arrays of numbers, which
 * protobuf's own JSON parser refuses.
 */
final class ProtoJson {
    private ProtoJson() {}

    /** Sets the fields that the object has, and skips keys that the message does not know. */
    static <B extends Message.Builder> B merge(JsonNode object, B message) {
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            JsonNode json = object.get(object.has(field.getName()) ? field.getName() : field.getJsonName());
            if (json == null || json.isNull()) {
                continue;
            }
            if (field.isMapField()) {
                json.properties()
                        .forEach(pair -> message.addRepeatedField(
                                field, entry(message.newBuilderForField(field), pair.getKey(), pair.getValue())));
            } else if (field.isRepeated()) {
                expect(json.isArray(), field);
                json.forEach(item -> message.addRepeatedField(field, value(item, field, message)));
            } else {
                message.setField(field, value(json, field, message));
            }
        }
        return message;
    }

    private static Message entry(Message.Builder entry, String key, JsonNode json) {
        FieldDescriptor value = entry.getDescriptorForType().findFieldByName("value");
        return entry.setField(entry.getDescriptorForType().findFieldByName("key"), key)
                .setField(value, value(json, value, entry))
                .build();
    }

    private static Object value(JsonNode json, FieldDescriptor field, Message.Builder owner) {
        try {
            return switch (field.getJavaType()) {
                case MESSAGE -> merge(json, owner.newBuilderForField(field)).build();
                case STRING -> json.asText();
                case BYTE_STRING -> bytes(json, field);
                case BOOLEAN -> json.asBoolean();
                case INT, LONG -> Long.parseLong(json.asText());
                case FLOAT -> Float.parseFloat(json.asText());
                case DOUBLE -> Double.parseDouble(json.asText());
                case ENUM -> constant(json, field.getEnumType());
            };
        } catch (NumberFormatException | IOException e) {
            throw misfit(field);
        }
    }

    private static ByteString bytes(JsonNode json, FieldDescriptor field) throws IOException {
        if (json.isTextual()) {
            return ByteString.copyFrom(json.binaryValue());
        }
        expect(json.isArray(), field);
        ByteString.Output bytes = ByteString.newOutput();
        json.forEach(item -> bytes.write(item.asInt()));
        return bytes.toByteString();
    }

    private static Object constant(JsonNode json, EnumDescriptor type) {
        return Objects.requireNonNullElse(
                json.isNumber() ? type.findValueByNumber(json.asInt()) : type.findValueByName(json.asText()),
                type.getValues().get(0));
    }

    private static void expect(boolean fits, FieldDescriptor field) {
        if (!fits) {
            throw misfit(field);
        }
    }

    private static ModelException misfit(FieldDescriptor field) {
        return new ModelException(
                "the file is damaged: a key '" + field.getJsonName() + "' has a value of the wrong kind");
    }
}
