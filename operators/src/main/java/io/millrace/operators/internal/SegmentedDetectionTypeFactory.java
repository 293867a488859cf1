package io.millrace.operators.internal;

import io.millrace.engine.image.Box;
import io.millrace.engine.image.Point;
import io.millrace.engine.task.segment.SegmentedDetection;
import java.lang.reflect.Type;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** Flink's type for {@link SegmentedDetection}. Left to itself, Flink would give its list of lists to Kryo. */
public final class SegmentedDetectionTypeFactory extends TypeInfoFactory<SegmentedDetection> {
    @Override
    public TypeInformation<SegmentedDetection> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
        return Types.POJO(
                SegmentedDetection.class,
                Map.of(
                        "label", Types.STRING,
                        "classId", Types.INT,
                        "score", Types.DOUBLE,
                        "box", TypeInformation.of(Box.class),
                        "polygons", Types.LIST(Types.LIST(TypeInformation.of(Point.class)))));
    }
}
