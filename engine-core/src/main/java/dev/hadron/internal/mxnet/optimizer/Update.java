package dev.hadron.internal.mxnet.optimizer;

import static dev.hadron.internal.ops.Refusals.require;
import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.mxnet.schema.Invocation;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.List;
import java.util.function.Function;

/**
 * One optimizer step for one weight. It returns the new weight, and writes the states in place.
 * Arithmetic is done in float32 or float64, on the master copy of the weight if there is one.
 */
final class Update {
  private final Invocation call;
  private final List<NDArray> arrays;
  private final boolean hasMaster;
  private final Function<String, NDArray> settings;
  private final NDArray weight;

  /**
   * Prepares a step.
   *
   * @param arrays the weight, the gradient, the states, and last any master copy
   * @param settings gives this weight's varying attributes
   */
  Update(
      Invocation call,
      List<NDArray> arrays,
      boolean hasMaster,
      Function<String, NDArray> settings) {
    this.call = call;
    this.arrays = arrays.stream().map(NDArray::detach).toList();
    this.hasMaster = hasMaster;
    this.settings = settings;
    requireFloating("the weight", arrays.getFirst());
    arrays.forEach(array -> requireShape("a gradient or state", array, arrays.getFirst().shape()));
    require(
        arrays.get(1).dtype() == arrays.getFirst().dtype(),
        "the weight and its gradient must have one dtype");
    weight = present(hasMaster ? this.arrays.getLast() : this.arrays.getFirst());
  }

  /** A copy, so that it keeps its value when the array is written. */
  private static NDArray present(NDArray array) {
    return array.asType(Expr.arithmeticType(array.dtype()));
  }

  NDArray weight() {
    return weight;
  }

  boolean hasMaster() {
    return hasMaster;
  }

  NDArray setting(String name) {
    return Casts.ifNeeded(settings.apply(name).reshape(), weight.dtype());
  }

  double number(String name) {
    return call.number(name);
  }

  NDArray rawGradient() {
    return Casts.ifNeeded(arrays.get(1), weight.dtype());
  }

  /** The gradient, rescaled and clipped. */
  NDArray gradient() {
    return clipped(rawGradient().mul(setting("rescale_grad")), "clip_gradient");
  }

  /** The same, with weight decay added before the clipping. */
  NDArray decayedGradient(String bound) {
    return clipped(rawGradient().mul(setting("rescale_grad")).add(decay()), bound);
  }

  NDArray decay() {
    return weight.mul(setting("wd"));
  }

  /** Only a negative bound turns clipping off. */
  NDArray clipped(NDArray x, String bound) {
    return number(bound) >= 0 ? x.clip(-number(bound), number(bound)) : x;
  }

  NDArray state(int position) {
    return present(arrays.get(2 + position));
  }

  /** Stores a state, and returns it. */
  NDArray store(int position, NDArray value) {
    arrays.get(2 + position).assign(value);
    return value;
  }

  /** Moves a state towards a value, keeping the share that an attribute gives. */
  NDArray average(int position, String kept, NDArray value) {
    return store(position, state(position).mul(number(kept)).add(value.mul(1 - number(kept))));
  }

  /** One less an attribute to the power of the step count. */
  NDArray correction(String beta) {
    return Casts.ifNeeded(
        Elements.map(settings.apply("t"), t -> t.constant(1).sub(t.constant(number(beta)).pow(t))),
        weight.dtype());
  }

  /** Returns the new weight, after storing it in any master copy. */
  NDArray finish(NDArray updated) {
    if (hasMaster) {
      arrays.getLast().assign(updated);
    }
    return Casts.ifNeeded(updated, arrays.getFirst().dtype());
  }
}
