package dev.hadron.gluon.optim;

import dev.hadron.NDArray;
import java.util.Arrays;
import java.util.List;

/**
 * An update rule, as a pure function. The trainer keeps the state, traces the rule once, and fuses
 * it.
 */
public interface Optimizer {
  /** Where training stands, for one parameter. The trainer implements it. */
  interface Clock {
    /** Returns its learning rate, after the schedule and its own scale. */
    double rate();

    /** Returns the same at the update before. */
    double previousRate();

    /** Returns the number of its update, from 1. */
    long update();

    /**
     * Returns what the last call of {@link #coefficients} carried over, for any parameter; at first
     * 1.
     */
    double carried();

    /** Returns these coefficients, with nothing new to carry over. */
    default Coefficients giving(double... values) {
      return new Coefficients(Arrays.stream(values).boxed().toList(), carried());
    }
  }

  /**
   * Numbers that change from update to update.
   *
   * @param values always as many
   * @param carried for the next call's {@link Clock#carried}
   */
  record Coefficients(List<Double> values, double carried) {
    /** Copies the list. */
    public Coefficients {
      values = List.copyOf(values);
    }
  }

  /** One parameter's arrays, in float32 or float64. The trainer implements it. */
  interface Step {
    /** Returns the parameter's values. */
    NDArray weight();

    /** Returns the gradient, which has been multiplied by {@link #gradientScale}. */
    NDArray gradient();

    /** Returns a scalar, such as one over the batch size. */
    NDArray gradientScale();

    /** Returns the state that the last update left. */
    List<NDArray> state();

    /** Returns this update's {@link Coefficients}, as scalars. */
    List<NDArray> coefficients();

    /** Returns the parameter's own factor for weight decay. */
    double decayScale();

    /** Returns the first coefficient, which by default is the learning rate. */
    default NDArray rate() {
      return coefficients().getFirst();
    }
  }

  /** A parameter's weight and state after an update. */
  record Result(NDArray weight, List<NDArray> state) {}

  /** Returns the learning rate that a trainer starts with. */
  double learningRate();

  /** Returns new arrays for a parameter's state before its first update. */
  List<NDArray> initialState(NDArray weight);

  /** Computes, in Java, the numbers that an update needs. By default that is the rate alone. */
  default Coefficients coefficients(Clock clock) {
    return clock.giving(clock.rate());
  }

  /**
   * Returns whether a row-sparse gradient updates only the rows that it stores. {@link #update}
   * then gets just those rows of the weight and of each state, so it must treat each row apart. By
   * default the gradient is made dense.
   */
  default boolean isLazy() {
    return false;
  }

  /** Returns the new weight and state, and changes nothing. */
  Result update(Step step);
}
