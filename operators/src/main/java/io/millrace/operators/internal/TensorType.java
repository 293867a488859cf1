package io.millrace.operators.internal;

import io.millrace.engine.tensor.Tensor;
import io.millrace.operators.internal.flink.FlinkRuntime;
import java.lang.reflect.Type;
import java.util.Map;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's type for {@link Tensor}, which cannot name it itself because the engine knows nothing of Flink. */
public final class TensorType extends TypeInformation<Tensor> {
    private static final long serialVersionUID = 1L;

    /** Makes Flink find this type wherever a tensor is a field or a function's result. */
    public static void register() {
        FlinkRuntime.registerType(Tensor.class, Factory.class);
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public Class<Tensor> getTypeClass() {
        return Tensor.class;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public TypeSerializer<Tensor> createSerializer(SerializerConfig config) {
        return TensorSerializer.INSTANCE;
    }

    /** Flink 1.20 requires this one too. */
    public TypeSerializer<Tensor> createSerializer(ExecutionConfig config) {
        return TensorSerializer.INSTANCE;
    }

    @Override
    public String toString() {
        return "Tensor";
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TensorType;
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof TensorType;
    }

    /** Flink makes it by reflection. */
    public static final class Factory extends TypeInfoFactory<Tensor> {
        @Override
        public TypeInformation<Tensor> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return new TensorType();
        }
    }
}
