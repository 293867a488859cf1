package io.millrace.engine.internal.format.tfjs;

/** What flows along an edge: a tensor, a list of tensors, or the two parts of a complex tensor. */
sealed interface Operand permits Value, TensorList, Operand.Complex, Operand.Refused {
    record Complex(Value real, Value imaginary) implements Operand {}

    /** Stands for each output of a node that was refused, or that depends on one. Its type and shape are unknown. */
    enum Refused implements Operand {
        OUTPUT;

        @Override
        public Operand available() {
            throw new RefusedInputException();
        }
    }

    /** Ends a rule that needs the output of a refused node. The cause is already on the list for the user. */
    final class RefusedInputException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** This operand, for a rule that looks into it and does not only pass it on. */
    default Operand available() {
        return this;
    }
}
