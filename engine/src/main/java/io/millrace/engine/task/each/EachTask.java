package io.millrace.engine.task.each;

import static java.util.Objects.requireNonNull;

import io.millrace.engine.image.Picture;
import io.millrace.engine.internal.task.BoxHandler;
import io.millrace.engine.internal.task.Crops;
import io.millrace.engine.task.PictureTask;
import io.millrace.engine.task.Step;
import io.millrace.engine.task.TaskContext;
import io.millrace.engine.task.detect.Detection;
import io.millrace.engine.task.detect.Trackable;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs a second picture task on the crop of each object that a first task finds. The task's model is the first
 * task's. It can itself be the first task of another, to run several models on each object.
 *
 * <pre>{@code
 * EachTask<Detections, Classifications> task = EachTask.of(DetectTask.builder().build(), "cars.onnx", classify)
 *         .withClasses(List.of("car"));
 * }</pre>
 *
 * @param <R> the first task's answer
 * @param <A> the second task's answer for one object
 */
public final class EachTask<R extends Trackable, A> implements PictureTask<Attributed<R, A>> {
    public static final int DEFAULT_MAX_CROPS = 32;

    private static final long serialVersionUID = 1L;

    private final PictureTask<R> first;
    private final String model;
    private final PictureTask<A> second;
    private final List<String> classes;
    private final int maxCrops;

    private EachTask(PictureTask<R> first, String model, PictureTask<A> second, List<String> classes, int maxCrops) {
        this.first = requireNonNull(first, "first");
        this.model = requireNonNull(model, "model");
        this.second = requireNonNull(second, "second");
        this.classes = List.copyOf(classes);
        this.maxCrops = maxCrops;
    }

    /** The second task runs with the model at this location, in any form that the first model's may have. */
    public static <R extends Trackable, A> EachTask<R, A> of(
            PictureTask<R> first, String model, PictureTask<A> second) {
        return new EachTask<>(first, model, second, List.of(), DEFAULT_MAX_CROPS);
    }

    /** A copy that crops only the objects with these labels or class numbers. */
    public EachTask<R, A> withClasses(List<String> names) {
        return new EachTask<>(first, model, second, names, maxCrops);
    }

    /** A copy that crops at most this many objects of a picture, best score first. */
    public EachTask<R, A> withMaxCrops(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("the most crops must be at least 1, not " + count);
        }
        return new EachTask<>(first, model, second, classes, count);
    }

    public PictureTask<R> first() {
        return first;
    }

    public PictureTask<A> second() {
        return second;
    }

    @Override
    @SuppressWarnings("unchecked") // A class has no type arguments; first() and second() give them.
    public Class<Attributed<R, A>> answerType() {
        return (Class<Attributed<R, A>>) (Class<?>) Attributed.class;
    }

    @Override
    public List<String> otherModels() {
        return Stream.of(first.otherModels(), List.of(model), second.otherModels())
                .flatMap(List::stream)
                .distinct()
                .toList();
    }

    @Override
    public PictureHandler<Attributed<R, A>> openForPictures(TaskContext context) {
        PictureHandler<R> objects = first.openForPictures(context);
        Predicate<Detection> wanted = BoxHandler.classFilter(objects, classes);
        PictureHandler<A> attributes = second.openForPictures(
                Crops.context(context, context.model(model), Math.min(maxCrops, DEFAULT_MAX_CROPS)));
        return new BoxHandler<>(
                (picture, region) -> (region.equals(picture.bounds())
                                ? objects.prepare(picture)
                                : objects.prepare(picture, region))
                        .then(found -> attribute(picture, found, wanted, attributes)),
                names -> BoxHandler.classFilter(objects, names));
    }

    private Step<Attributed<R, A>> attribute(
            Picture picture, R found, Predicate<Detection> wanted, PictureHandler<A> attributes) {
        List<Detection> boxes = found.boxes();
        List<Integer> chosen = IntStream.range(0, boxes.size())
                .filter(i -> wanted.test(boxes.get(i)))
                .boxed()
                .sorted(Comparator.comparingDouble(i -> -boxes.get(i).score()))
                .limit(maxCrops)
                .sorted()
                .toList();
        return Crops.map(chosen, i -> attributes
                        .prepare(picture, boxes.get(i).box())
                        .then(answer -> new Step.Done<>(new CropAnswer<>(i, answer))))
                .then(answers -> new Step.Done<>(new Attributed<>(found, answers)));
    }
}
