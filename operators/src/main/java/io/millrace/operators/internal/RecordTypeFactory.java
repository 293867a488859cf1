package io.millrace.operators.internal;

import io.millrace.engine.Model;
import io.millrace.operators.internal.flink.FlinkRuntime;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.api.java.typeutils.PojoTypeInfo;

/**
 * Flink's type for a record of the engine's that Flink would give to Kryo in part: Flink 1.20 does so with every list,
 * and Flink 2 with a list of lists.
 */
public final class RecordTypeFactory<T> extends TypeInfoFactory<T> {
    /** Makes Flink find such a type for each record in this one that needs it. The others keep Flink's own. */
    @SuppressWarnings("unchecked")
    public static <T> void register(Class<T> type) {
        if (!type.isRecord()
                || !type.getName().startsWith(Model.class.getPackageName())
                || type.getTypeParameters().length > 0) {
            return;
        }
        boolean needed = false;
        for (RecordComponent component : type.getRecordComponents()) {
            Type element = component.getGenericType();
            int depth = 0;
            for (; element instanceof ParameterizedType list && list.getRawType() == List.class; depth++) {
                element = list.getActualTypeArguments()[0];
            }
            if (element instanceof Class<?> inner) {
                register(inner);
                needed |= depth > 1 || (depth == 1 && isGeneric(type, component.getName()));
            }
        }
        if (needed) {
            FlinkRuntime.registerType(type, (Class<RecordTypeFactory<T>>) (Class<?>) RecordTypeFactory.class);
        }
    }

    @Override
    @SuppressWarnings("unchecked")
    public TypeInformation<T> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
        Map<String, TypeInformation<?>> fields = new HashMap<>();
        for (RecordComponent component : ((Class<T>) type).getRecordComponents()) {
            fields.put(component.getName(), typeOf(component.getGenericType()));
        }
        return Types.POJO((Class<T>) type, fields);
    }

    private static TypeInformation<?> typeOf(Type type) {
        return type instanceof ParameterizedType list
                ? Types.LIST(typeOf(list.getActualTypeArguments()[0]))
                : TypeInformation.of((Class<?>) type);
    }

    private static boolean isGeneric(Class<?> type, String field) {
        return TypeInformation.of(type) instanceof PojoTypeInfo<?> pojo
                && pojo.getTypeAt(field) instanceof GenericTypeInfo<?>;
    }
}
