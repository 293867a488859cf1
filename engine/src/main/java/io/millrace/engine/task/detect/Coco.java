package io.millrace.engine.task.detect;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** COCO's classes. Its 80 are numbered from 1 to 90, and lists of them come with and without the ten gaps. */
final class Coco {
    static final int CLASSES = 80;
    static final int IDS = 90;

    static final List<String> NAMES = List.of(
            """
            person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,stop sign,\
            parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,backpack,umbrella,handbag,\
            tie,suitcase,frisbee,skis,snowboard,sports ball,kite,baseball bat,baseball glove,skateboard,surfboard,\
            tennis racket,bottle,wine glass,cup,fork,knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,\
            hot dog,pizza,donut,cake,chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,\
            keyboard,cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,\
            hair drier,toothbrush"""
                    .split(",", -1));

    private static final List<Integer> UNUSED_IDS = List.of(12, 26, 29, 30, 45, 66, 68, 69, 71, 83);

    private Coco() {}

    /** COCO's names for a model with as many classes as COCO has in one of its numberings, and else none. */
    static List<String> namesFor(int classes) {
        return classes == CLASSES || classes == IDS || classes == IDS + 1 ? NAMES : List.of();
    }

    /** The 80 names of one of COCO's lists, which may have a line for the background or for the 91st class. */
    static Optional<List<String>> namesIn(List<String> lines) {
        int first = lines.size() > 1 && lines.get(1).equalsIgnoreCase(NAMES.get(0)) ? 1 : 0;
        List<String> listed = lines.subList(first, lines.size());
        if (listed.size() < CLASSES || !listed.get(0).equalsIgnoreCase(NAMES.get(0))) {
            return Optional.empty();
        }
        if (listed.size() == IDS || listed.size() == IDS + 1) {
            return Optional.of(IntStream.rangeClosed(1, IDS)
                    .filter(id -> !UNUSED_IDS.contains(id))
                    .mapToObj(id -> listed.get(id - 1))
                    .toList());
        }
        return listed.size() == CLASSES ? Optional.of(listed) : Optional.empty();
    }

    /** The 80 names at their places from 1 to 90. An unused number is its own name. */
    static List<String> withGaps(List<String> names) {
        List<String> spread = new ArrayList<>(names);
        UNUSED_IDS.forEach(id -> spread.add(id - 1, Integer.toString(id)));
        return spread;
    }
}
