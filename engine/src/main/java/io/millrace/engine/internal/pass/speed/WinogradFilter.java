package io.millrace.engine.internal.pass.speed;

import io.millrace.engine.tensor.DataType;
import io.millrace.engine.tensor.Tensor;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.IntStream;

/**
 * Winograd's F(m, 3) along one axis: m outputs of a three-tap filter from m + 2 products, by evaluating polynomials at
 * m + 1 points and at infinity. With {@code d} the inputs and {@code g} the taps, the outputs are
 * {@code output() * ((taps() * g) . (input() * d))}.
 *
 * @param outputs m
 */
record WinogradFilter(int outputs) {
    private static final int TAPS = 3;

    /** Past this, rounding errors grow quickly. */
    static final int MAX_OUTPUTS = 5;

    /** Points near 1 in magnitude keep the matrices well conditioned. */
    private static final double[] POINTS = {0, 1, -1, 0.5, -2, -0.5};

    /** The product at the point 1, which every output takes with a factor of 1. */
    static final int AT_ONE = 1;

    int products() {
        return outputs + TAPS - 1;
    }

    /** How many tiles cover a length. */
    int tiles(long length) {
        return (int) ((length + outputs - 1) / outputs);
    }

    /** {@code [products, products]}. */
    Tensor input() {
        return matrix(products(), products(), (product, power) -> vanishingExceptAt(product)[power]);
    }

    /** The weight of a tap in one product. */
    double tap(int product, int tap) {
        double scale = 1;
        for (int other = 0; other < products() - 1 && !isInfinity(product); other++) {
            scale *= other == product ? 1 : POINTS[product] - POINTS[other];
        }
        return monomial(product, tap, TAPS - 1) / scale;
    }

    /** {@code [outputs, products]}. */
    Tensor output() {
        return matrix(outputs, products(), (power, product) -> monomial(product, power, outputs - 1));
    }

    private boolean isInfinity(int product) {
        return product == products() - 1;
    }

    private double monomial(int product, int power, int highestPower) {
        if (isInfinity(product)) {
            return power == highestPower ? 1 : 0;
        }
        return StrictMath.pow(POINTS[product], power);
    }

    /** The coefficients of the monic polynomial whose roots are the other finite points. */
    private double[] vanishingExceptAt(int product) {
        double[] coefficients = new double[products()];
        coefficients[0] = 1;
        for (int root = 0; root < products() - 1; root++) {
            for (int power = products() - 1; power >= 0 && root != product; power--) {
                coefficients[power] = (power > 0 ? coefficients[power - 1] : 0) - POINTS[root] * coefficients[power];
            }
        }
        return coefficients;
    }

    private static Tensor matrix(int rows, int columns, ToDoubleBiFunction<Integer, Integer> element) {
        double[] elements = IntStream.range(0, rows * columns)
                .mapToDouble(i -> element.applyAsDouble(i / columns, i % columns))
                .toArray();
        return Tensor.of(elements, rows, columns).cast(DataType.FLOAT32);
    }
}
