package dev.hadron.gluon.rnn;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import java.util.List;

/**
 * What a recurrent block takes and gives.
 *
 * @param data one step (batch, features), or whole sequences
 * @param states as an input, an empty list stands for zeros
 */
public record Stateful(NDArray data, List<NDArray> states) {
  /** Copies the list. */
  public Stateful {
    requireNonNull(data, "data");
    states = List.copyOf(states);
  }

  /** Returns data whose states are zeros. */
  public static Stateful of(NDArray data) {
    return new Stateful(data, List.of());
  }
}
