package io.millrace.engine.internal.format.tfjs;

/** What flows along an edge: a tensor, a list of tensors, or the two parts of a complex tensor. */
sealed interface Operand permits Value, TensorList, Operand.Complex {
    record Complex(Value real, Value imaginary) implements Operand {}
}
