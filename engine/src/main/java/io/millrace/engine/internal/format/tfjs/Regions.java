package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The loops and branches of a TensorFlow 1 graph. Such a graph is flat: a node is inside a loop if it follows the
 * loop's {@code Enter} nodes, and inside a branch if it follows one side of a {@code Switch}.
 */
final class Regions {
    sealed interface Region {}

    record Frame(String name) implements Region {}

    record Branch(Edge condition, boolean side) implements Region {
        Branch opposite() {
            return new Branch(condition, !side);
        }
    }

    /** The nodes of one loop variable. {@code switchNode} is empty if the variable is never read. */
    record Variable(Wire.NodeDef enter, Wire.NodeDef merge, Optional<Wire.NodeDef> switchNode, Edge next) {}

    record Loop(Frame frame, Edge condition, List<Variable> variables) {}

    /**
     * Identifies the {@code Merge} nodes of one condition that are independent of each other, and so can share an
     * {@code If}.
     */
    private record Decision(Edge condition, Set<Region> enclosing, int generation) {}

    private final NodeGraph body;
    private final Map<String, Set<Region>> regions = new HashMap<>();
    private final Map<String, Integer> generations = new HashMap<>();
    private final Map<String, Decision> decisions = new HashMap<>();

    Regions(NodeGraph body, int maxNesting) {
        this.body = body;
        for (Wire.NodeDef node : body.nodes()) {
            place(node);
            if (enclosing(node).size() > maxNesting) {
                throw new ModelException("loops and branches nest deeper than the limit of " + maxNesting);
            }
        }
    }

    /** The regions that a node is inside. */
    Set<Region> enclosing(Wire.NodeDef node) {
        return regions.getOrDefault(node.getName(), Set.of());
    }

    Set<Region> enclosing(Edge edge) {
        Wire.NodeDef node = body.node(edge.node());
        if (!node.getOp().equals("Switch")
                || edge.index() < 0
                || body.is(body.origin(body.input(node, 1)), "LoopCond")) {
            return enclosing(node);
        }
        Set<Region> inside = new HashSet<>(enclosing(node));
        inside.add(new Branch(body.origin(body.input(node, 1)), edge.index() == 1));
        return inside;
    }

    /** The predicate of a {@code Merge} whose inputs come from the two branches of a conditional. */
    Optional<Edge> condition(Wire.NodeDef merge) {
        return Optional.ofNullable(decisions.get(merge.getName())).map(Decision::condition);
    }

    boolean isSameDecision(Wire.NodeDef merge, Wire.NodeDef other) {
        return Objects.equals(decisions.get(merge.getName()), decisions.get(other.getName()));
    }

    /** The loop that an {@code Exit} leaves, with those of its variables that are among the {@code live} nodes. */
    Loop loopOf(Wire.NodeDef exit, List<Wire.NodeDef> live) {
        Wire.NodeDef switchNode = source(exit, 0);
        Frame frame = frameOf(source(switchNode, 0))
                .orElseThrow(() -> new ModelException("Exit node '" + exit.getName() + "' leaves no loop"));
        Edge condition = body.origin(body.input(switchNode, 1));
        Map<String, Wire.NodeDef> switches = new HashMap<>();
        live.stream()
                .filter(node -> node.getOp().equals("Switch")
                        && body.origin(body.input(node, 1)).equals(condition))
                .forEach(node -> switches.put(source(node, 0).getName(), node));
        List<Variable> variables = live.stream()
                .filter(node -> frameOf(node).equals(Optional.of(frame)))
                .map(merge -> new Variable(
                        source(merge, 0),
                        merge,
                        Optional.ofNullable(switches.get(merge.getName())),
                        body.input(source(merge, 1), 0)))
                .toList();
        return new Loop(frame, condition, variables);
    }

    Wire.NodeDef source(Wire.NodeDef node, int input) {
        return body.node(body.origin(body.input(node, input)).node());
    }

    private Optional<Frame> frameOf(Wire.NodeDef merge) {
        return Optional.of(merge)
                .filter(node ->
                        node.getOp().equals("Merge") && body.inputs(node).size() == 2)
                .map(node -> source(node, 0))
                .filter(enter -> enter.getOp().equals("Enter"))
                .map(Regions::entered);
    }

    private static Frame entered(Wire.NodeDef enter) {
        return new Frame(new Attributes(enter).text("frame_name", ""));
    }

    private void place(Wire.NodeDef node) {
        Set<Region> inside = new HashSet<>();
        int generation = 0;
        for (Edge edge : body.dependencies(node)) {
            inside.addAll(enclosing(edge));
            generation = Math.max(generation, generations.getOrDefault(edge.node(), 0));
        }
        if (node.getOp().equals("Enter")) {
            inside.add(entered(node));
        } else if (node.getOp().equals("Exit")) {
            frameOf(source(source(node, 0), 0)).ifPresent(inside::remove);
        } else if (node.getOp().equals("Merge") && body.inputs(node).size() == 2) {
            Set<Region> second = enclosing(body.input(node, 1));
            for (Region region : enclosing(body.input(node, 0))) {
                if (region instanceof Branch branch && second.contains(branch.opposite())) {
                    inside.removeAll(List.of(branch, branch.opposite()));
                    decisions.put(node.getName(), new Decision(branch.condition(), inside, generation++));
                    break;
                }
            }
        }
        regions.put(node.getName(), Set.copyOf(inside));
        generations.put(node.getName(), generation);
    }
}
