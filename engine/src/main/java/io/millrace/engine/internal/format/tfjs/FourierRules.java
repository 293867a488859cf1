package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;
import io.millrace.engine.internal.format.RuleTable;

/** The spectrum of a real signal, with which audio models begin. */
final class FourierRules {
    private FourierRules() {}

    static void addTo(RuleTable<NodeContext, Operand> rules) {
        rules.add("RFFT", FourierRules::transform);
        rules.add("Complex", c -> new Operand.Complex(c.floats(0), c.floats(1)));
        rules.add("Real", c -> complex(c).real());
        rules.add("Imag", c -> complex(c).imaginary());
        rules.add(
                "ComplexAbs",
                c -> c.map(
                        "Sqrt",
                        c.map(
                                "Add",
                                ElementwiseRules.square(c, complex(c).real()),
                                ElementwiseRules.square(c, complex(c).imaginary()))));
    }

    /** The signal is cut or padded to the transform's length. */
    private static Operand transform(NodeContext c) {
        Value x = c.floats(0);
        Value length = Value.integer(c.positive("fft_length", c.constant(1))[0]);
        Value cut = c.slice(x, -1, Value.integer(0), length);
        Value paddings = c.vector(Value.ints(new long[2 * x.rank() - 1]), c.map("Sub", length, c.length(cut, -1)));
        Value frames = c.reshape(c.pad(cut, paddings, "constant", Value.ABSENT), Value.ints(-1, c.constant(1), 1));
        Value shape = c.vector(
                c.slice(c.shape(x), 0, Value.integer(0), Value.integer(-1)), Value.ints(c.constant(1) / 2 + 1, 2));
        Value spectrum = c.reshape(c.node("DFT", frames).with("onesided", 1).value(), shape);
        return new Operand.Complex(c.gather(spectrum, Value.integer(0), -1), c.gather(spectrum, Value.integer(1), -1));
    }

    private static Operand.Complex complex(NodeContext c) {
        if (c.operand(0).available() instanceof Operand.Complex parts) {
            return parts;
        }
        throw new ModelException("its input is not complex");
    }
}
