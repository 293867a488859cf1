import io.millrace.engine.task.detect.DetectTask;
import io.millrace.local.LocalFlink;
import io.millrace.operators.Inference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/**
 * What {@code tools/bench_sql.sh} runs. Both jobs turn numbered copies of one picture into a row for each detection, in
 * one slot. They are timed where their rows come out, so planning and loading do not count.
 */
public final class SqlRace {
    /** The pictures at the start of each job that are not timed. */
    private static final int WARM_UP = 10;

    /** A row that came out of a job. */
    private record Arrival(long picture, String found, long nanos) {}

    private static final List<Arrival> ARRIVALS = new ArrayList<>();

    private final LocalFlink flink;
    private final String model;
    private final byte[] picture;
    private final int count;
    private List<String> firstRows;

    private SqlRace(LocalFlink flink, String model, byte[] picture, int count) {
        this.flink = flink;
        this.model = model;
        this.picture = picture;
        this.count = count;
    }

    /** Takes the model, the picture, the pictures in a round, and the rounds. */
    public static void main(String[] args) throws Exception {
        byte[] picture = Files.readAllBytes(Path.of(args[1]));
        try (LocalFlink flink = LocalFlink.builder().slots(1).start()) {
            new SqlRace(flink, args[0], picture, Integer.parseInt(args[2])).run(Integer.parseInt(args[3]));
        }
    }

    private void run(int rounds) throws Exception {
        // A round for the compiler.
        msEach(this::dataStream);
        msEach(this::sql);
        double[] streamMs = new double[rounds];
        double[] sqlMs = new double[rounds];
        for (int round = 0; round < rounds; round++) {
            if (round % 2 == 0) {
                streamMs[round] = msEach(this::dataStream);
                sqlMs[round] = msEach(this::sql);
            } else {
                sqlMs[round] = msEach(this::sql);
                streamMs[round] = msEach(this::dataStream);
            }
        }
        double[] ratios = IntStream.range(0, rounds)
                .mapToDouble(round -> streamMs[round] / sqlMs[round])
                .toArray();
        System.out.printf(
                Locale.ROOT,
                "SQL %.2f ms, DataStream %.2f ms a picture. SQL runs at %.2f of the rate; the quartiles of %d rounds are"
                        + " %.2f to %.2f.%n",
                quantile(sqlMs, 0.5),
                quantile(streamMs, 0.5),
                quantile(streamMs, 0.5) / quantile(sqlMs, 0.5),
                rounds,
                quantile(ratios, 0.25),
                quantile(ratios, 0.75));
    }

    private DataStream<Row> dataStream(DataStream<Row> frames) {
        return Inference.of(model, DetectTask.builder().build())
                .applyTo(frames, frame -> (byte[]) frame.getField(1))
                .flatMap(
                        (seen, out) -> {
                            if (!seen.failed()) {
                                seen.answer()
                                        .detections()
                                        .forEach(found -> out.collect(
                                                Row.of(seen.record().getField(0), found.label(), found.score())));
                            }
                        },
                        Types.ROW(Types.LONG, Types.STRING, Types.DOUBLE));
    }

    private DataStream<Row> sql(DataStream<Row> frames) {
        StreamTableEnvironment sql = StreamTableEnvironment.create(frames.getExecutionEnvironment());
        sql.createTemporaryView("frames", frames);
        sql.executeSql(
                """
                CREATE MODEL detector INPUT (picture BYTES)
                OUTPUT (detections ARRAY<ROW<label STRING, score DOUBLE>>, `error` ROW<kind STRING>)
                WITH ('provider' = 'millrace', 'task' = 'detect', 'model' = '%s')"""
                        .formatted(model.replace("'", "''")));
        return sql.toDataStream(
                sql.sqlQuery(
                        """
                        SELECT number, label, score
                        FROM ML_PREDICT(TABLE frames, MODEL detector, DESCRIPTOR(picture))
                        CROSS JOIN UNNEST(detections) AS found (label, score)"""));
    }

    /** Runs one job to its end, and gives its time for each picture. Every job must give the rows that the first did. */
    private double msEach(Function<DataStream<Row>, DataStream<Row>> job) throws Exception {
        StreamExecutionEnvironment env = flink.environment().setParallelism(1);
        byte[] bytes = picture;
        DataStream<Row> frames = env.fromSequence(1, WARM_UP + count)
                .map(
                        number -> Row.of(number, bytes),
                        Types.ROW_NAMED(
                                new String[] {"number", "picture"}, Types.LONG, Types.PRIMITIVE_ARRAY(Types.BYTE)));
        ARRIVALS.clear();
        job.apply(frames)
                .map(row -> ARRIVALS.add(new Arrival(
                        row.<Long>getFieldAs(0), row.getField(1) + " " + row.getField(2), System.nanoTime())))
                .sinkTo(new DiscardingSink<>());
        env.execute();

        List<String> rows = ARRIVALS.stream()
                .map(arrival -> arrival.picture() + " " + arrival.found())
                .toList();
        if (firstRows == null) {
            firstRows = rows;
        }
        if (rows.isEmpty() || !rows.equals(firstRows)) {
            throw new IllegalStateException(
                    rows.isEmpty() ? "the model finds nothing in the picture" : "the two jobs give different rows");
        }
        return (nanosOf(WARM_UP + count) - nanosOf(WARM_UP)) / 1e6 / count;
    }

    private static long nanosOf(long picture) {
        return ARRIVALS.stream()
                .filter(arrival -> arrival.picture() == picture)
                .findFirst()
                .orElseThrow()
                .nanos();
    }

    private static double quantile(double[] values, double share) {
        double[] sorted = Arrays.stream(values).sorted().toArray();
        double place = share * (sorted.length - 1);
        int below = (int) place;
        return sorted[below] + (place - below) * (sorted[(int) Math.ceil(place)] - sorted[below]);
    }
}
