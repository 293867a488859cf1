package io.millrace.sql;

import java.io.Serializable;
import java.net.URI;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.cache.DistributedCache;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.WritableConfig;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.TableConfig;

/**
 * The value of a table configuration's {@code pipeline.cached-files}. A provider is given no environment, but the planner
 * passes this option on to it whenever it translates a table, in place of the files that it has by then. So the value is
 * a view of both: the queries' files, and the environment's at the time when it is read.
 */
final class CachedFiles extends AbstractList<String> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final transient List<String> ofQueries;
    private final transient ReadableConfig environment;

    private CachedFiles(List<String> ofQueries, ReadableConfig environment) {
        this.ofQueries = ofQueries;
        this.environment = environment;
    }

    static void register(ReadableConfig table, String name, URI file) {
        var entry = new DistributedCache.DistributedCacheEntry(new Path(file).toString(), false);
        List<String> files = new ArrayList<>(in(table));
        files.addAll(DistributedCache.parseStringFromCachedFiles(List.of(Tuple2.of(name, entry))));
        ((WritableConfig) table)
                .set(
                        PipelineOptions.CACHED_FILES,
                        new CachedFiles(files, ((TableConfig) table).getRootConfiguration()));
    }

    @Override
    public String get(int index) {
        return all().get(index);
    }

    @Override
    public int size() {
        return all().size();
    }

    private List<String> all() {
        return Stream.concat(in(environment).stream(), ofQueries.stream())
                .distinct()
                .toList();
    }

    private static List<String> in(ReadableConfig options) {
        return options.getOptional(PipelineOptions.CACHED_FILES).orElse(List.of());
    }

    private Object writeReplace() {
        return new ArrayList<>(all());
    }
}
