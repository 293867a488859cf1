package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.RuleTable;
import java.util.List;
import java.util.Optional;

/** Function calls, conditionals and loops: TensorFlow 2's functional ones, and TensorFlow 1's {@link Regions}. */
final class ControlFlowRules {
    private ControlFlowRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add(
                "Identity Snapshot StopGradient Print EnsureShape PlaceholderWithDefault Enter LoopCond NextIteration",
                c -> c.operand(0));
        rules.addMultiOutput("IdentityN", c -> c.scope().get(c.edges()));
        rules.addMultiOutput(
                "PartitionedCall StatefulPartitionedCall",
                c -> call(c, "f", c.scope().get(c.edges())));
        rules.addMultiOutput("If StatelessIf", c -> {
            List<Operand> arguments = c.scope().get(c.edges().subList(1, c.inputCount()));
            return ControlFlow.choose(
                    c,
                    c.input(0),
                    (inner, side) -> call(c.inside(inner), side ? "then_branch" : "else_branch", arguments));
        });
        rules.addMultiOutput("While StatelessWhile", ControlFlowRules::functionalLoop);
        rules.addMultiOutput("Switch", c -> List.of(c.operand(0), c.operand(0)));
        rules.add("Merge", ControlFlowRules::merge);
        rules.add("Exit", ControlFlowRules::exit);
    }

    private static List<Operand> call(NodeContext c, String attribute, List<Operand> arguments) {
        return c.scope().importer().call(c, c.attributes().function(attribute), arguments);
    }

    private static List<Operand> functionalLoop(NodeContext c) {
        GraphFunction body = c.scope().importer().function(c.attributes().function("body"));
        return ControlFlow.loop(c, c.scope().get(c.edges()), body::isLoopInvariant, new ControlFlow.LoopParts() {
            @Override
            public Value condition(TensorOps g, List<Operand> variables) {
                return NodeContext.tensor(call(c.inside(g), "cond", variables).get(0));
            }

            @Override
            public List<Operand> next(TensorOps g, List<Operand> variables) {
                return call(c.inside(g), "body", variables);
            }
        });
    }

    /** Translates this {@code Merge} and its siblings at once, so that their branches are written once. */
    private static Operand merge(NodeContext c) {
        if (c.inputCount() == 1) {
            return c.operand(0);
        }
        ImportScope scope = c.scope();
        Regions regions = scope.function().regions();
        Edge condition = regions.condition(c.definition())
                .orElseThrow(() -> new ModelException("its inputs are not the two sides of one Switch"));
        List<Wire.NodeDef> merges = scope.function().live().stream()
                .filter(other -> regions.isSameDecision(c.definition(), other))
                .toList();
        List<Operand> results = ControlFlow.choose(c, NodeContext.tensor(scope.get(condition)), (inner, side) -> {
            Regions.Branch branch = new Regions.Branch(condition, side);
            NodeGraph body = scope.function().body();
            return scope.inside(branch, inner)
                    .get(merges.stream()
                            .map(merge -> body.input(
                                    merge,
                                    regions.enclosing(body.input(merge, 0)).contains(branch) ? 0 : 1))
                            .toList());
        });
        for (int i = 0; i < merges.size(); i++) {
            scope.bind(merges.get(i).getName(), results.get(i));
        }
        return results.get(merges.indexOf(c.definition()));
    }

    /** Translates the whole loop at its first {@code Exit}. */
    private static Operand exit(NodeContext c) {
        ImportScope scope = c.scope();
        GraphFunction function = scope.function();
        Regions.Loop loop = function.regions().loopOf(c.definition(), function.live());
        List<Regions.Variable> variables = loop.variables();
        List<Operand> initial = scope.get(variables.stream()
                .map(variable -> function.body().input(variable.enter(), 0))
                .toList());
        List<Operand> results = ControlFlow.loop(
                c,
                initial,
                i -> isSwitchOf(
                        variables.get(i),
                        function.body().origin(variables.get(i).next()).node()),
                new FrameLoop(scope, loop));
        for (Wire.NodeDef node : function.live()) {
            for (int i = 0; node.getOp().equals("Exit") && i < variables.size(); i++) {
                if (isSwitchOf(
                        variables.get(i), function.regions().source(node, 0).getName())) {
                    scope.bind(node.getName(), results.get(i));
                }
            }
        }
        return Optional.ofNullable(scope.results().get(c.definition().getName()))
                .orElseThrow(() -> new ModelException("it leaves no loop"))
                .get(0);
    }

    private static boolean isSwitchOf(Regions.Variable variable, String node) {
        return variable.switchNode()
                .filter(switchNode -> switchNode.getName().equals(node))
                .isPresent();
    }

    private record FrameLoop(ImportScope outer, Regions.Loop loop) implements ControlFlow.LoopParts {
        @Override
        public Value condition(TensorOps g, List<Operand> variables) {
            return NodeContext.tensor(inside(g, variables).get(loop.condition()));
        }

        @Override
        public List<Operand> next(TensorOps g, List<Operand> variables) {
            return inside(g, variables)
                    .get(loop.variables().stream().map(Regions.Variable::next).toList());
        }

        private ImportScope inside(TensorOps g, List<Operand> values) {
            ImportScope scope = outer.inside(loop.frame(), g);
            for (int i = 0; i < values.size(); i++) {
                Operand value = values.get(i);
                scope.bind(loop.variables().get(i).merge().getName(), value);
                loop.variables()
                        .get(i)
                        .switchNode()
                        .ifPresent(switchNode -> scope.bind(switchNode.getName(), value, value));
            }
            return scope;
        }
    }
}
