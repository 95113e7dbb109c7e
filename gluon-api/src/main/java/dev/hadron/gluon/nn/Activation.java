package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.internal.ops.pointwise.Formula;

/**
 * A function of each element. It has no parameters, and when hybridized it fuses with its
 * neighbours.
 */
public final class Activation extends Layer {
  private final Formula formula;

  private Activation(Formula formula) {
    this.formula = formula;
  }

  /** Returns max(x, 0). */
  public static Activation relu() {
    return new Activation(Formula.RELU);
  }

  /** Returns 1 / (1 + e^-x). */
  public static Activation sigmoid() {
    return new Activation(Formula.SIGMOID);
  }

  /** Returns the hyperbolic tangent. */
  public static Activation tanh() {
    return new Activation(Formula.TANH);
  }

  /** Returns log(1 + e^x), which is also called softplus. */
  public static Activation softRelu() {
    return new Activation(Formula.SOFTRELU);
  }

  /** Returns x / (1 + |x|). */
  public static Activation softSign() {
    return new Activation(Formula.SOFTSIGN);
  }

  @Override
  protected NDArray forward(NDArray x) {
    return formula.of(x);
  }
}
