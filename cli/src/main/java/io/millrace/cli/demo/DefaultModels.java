package io.millrace.cli.demo;

import io.millrace.cli.console.CommandFailure;
import io.millrace.cli.console.Terminal;
import io.millrace.engine.Model;
import io.millrace.engine.ModelException;
import io.millrace.engine.internal.demo.HubModels;
import io.millrace.engine.internal.demo.HubModels.HubModel;
import java.util.List;

/** The job keys of the demo's models: the user's, and from the hub those that the user has not named. */
final class DefaultModels {
    private DefaultModels() {}

    /** The pairs to put before the user's own. It downloads what is missing, and prints each such model's licence. */
    static List<String> beside(String task, List<String> given) {
        if (task.equals("detect") && !sets(given, "model")) {
            return List.of("model=" + fetch(HubModels.DETECTOR), "detect.labels=coco");
        }
        if (!sets(given, "model")) {
            throw new CommandFailure(
                    task.equals("head-pose")
                            ? HubModels.NO_POSE_MODEL
                            : "the " + task + " demo needs --model for these files");
        }
        if (task.equals("head-pose") && !sets(given, "detector")) {
            try {
                return List.of("detector=" + fetch(HubModels.FACE_DETECTOR));
            } catch (CommandFailure e) {
                Terminal.note(e.getMessage() + "\nWith no detector, each picture is taken as one face.");
            }
        }
        return List.of();
    }

    private static boolean sets(List<String> pairs, String key) {
        return pairs.stream().anyMatch(pair -> pair.startsWith(key + "="));
    }

    private static String fetch(HubModel model) {
        Terminal.note("Taking " + model.title() + " (licence: " + model.licence() + ") from the Hugging Face hub.");
        try {
            Model.read(model.location());
            return model.location();
        } catch (ModelException e) {
            String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new CommandFailure(reason.replaceFirst("#sha256=\\p{XDigit}+", "") + "\n" + model.otherwise(), e);
        }
    }
}
