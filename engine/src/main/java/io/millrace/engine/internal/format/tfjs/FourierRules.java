package io.millrace.engine.internal.format.tfjs;

import io.millrace.engine.ModelException;

/** The spectrum of a real signal, with which audio models begin. */
final class FourierRules {
    private FourierRules() {}

    static void addTo(Rules rules) {
        rules.add("RFFT", FourierRules::transform);
        rules.add("Complex", (g, c) -> new Operand.Complex(c.reals(0), c.reals(1)));
        rules.add("Real", (g, c) -> complex(c).real());
        rules.add("Imag", (g, c) -> complex(c).imaginary());
        rules.add(
                "ComplexAbs",
                (g, c) -> g.map(
                        "Sqrt",
                        g.map(
                                "Add",
                                ElementwiseRules.square(g, complex(c).real()),
                                ElementwiseRules.square(g, complex(c).imaginary()))));
    }

    /** The signal is cut or padded to the transform's length. */
    private static Operand transform(TensorOps g, NodeContext c) {
        Value x = c.reals(0);
        Value length = Value.integer(c.positive("fft_length", c.constant(1))[0]);
        Value cut = g.slice(x, -1, Value.integer(0), length);
        Value paddings = g.vector(Value.ints(new long[2 * x.rank() - 1]), g.map("Sub", length, g.length(cut, -1)));
        Value frames = g.reshape(g.pad(cut, paddings, "constant", Value.ABSENT), Value.ints(-1, c.constant(1), 1));
        Value shape = g.vector(
                g.slice(g.shape(x), 0, Value.integer(0), Value.integer(-1)), Value.ints(c.constant(1) / 2 + 1, 2));
        Value spectrum = g.reshape(g.node("DFT", frames).with("onesided", 1).value(), shape);
        return new Operand.Complex(g.gather(spectrum, Value.integer(0), -1), g.gather(spectrum, Value.integer(1), -1));
    }

    private static Operand.Complex complex(NodeContext c) {
        if (c.operand(0) instanceof Operand.Complex parts) {
            return parts;
        }
        throw new ModelException("its input is not complex");
    }
}
