package io.millrace.engine.task;

import io.millrace.engine.Internal;
import java.util.Map;

/**
 * The handler of a task that can start from a record's fields as well as from its bytes.
 *
 * @hidden
 */
@Internal
public interface FieldsHandler<R> extends Task.Handler<R> {
    Step<R> prepareFields(Map<String, ?> fields);
}
