package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import java.util.List;

/**
 * An update rule, as a pure function. The trainer keeps the state, traces the rule once, and fuses
 * it.
 */
public interface Optimizer {
  /** A parameter's weight and state after an update. */
  record Result(NDArray weight, List<NDArray> state) {}

  /** Returns the learning rate that a trainer starts with. */
  double learningRate();

  /**
   * Returns how many arrays of state each parameter has. They have its shape, and start as zeros.
   */
  int stateCount();

  /**
   * Returns the number that {@link #update} is given for a parameter's nth update, counted from 1.
   */
  default double stepSize(double learningRate, long update) {
    return learningRate;
  }

  /** Returns the new weight and state, and changes nothing. */
  Result update(NDArray weight, NDArray gradient, List<NDArray> state, NDArray stepSize);
}
