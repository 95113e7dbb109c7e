package dev.hadron.gluon.rnn;

import static dev.hadron.internal.ops.Refusals.requireFloating;
import static dev.hadron.internal.ops.Refusals.requireRank;

import dev.hadron.NDArray;
import dev.hadron.Scope;
import java.util.function.Function;

/** The order of the axes of sequences. */
public enum SequenceLayout {
  /** (time, batch, features). */
  TNC,
  /** (batch, time, features). */
  NTC;

  /** Runs a function of time-major sequences on some in this layout, and closes its temporaries. */
  Stateful timeMajor(String owner, NDArray x, Function<NDArray, Stateful> function) {
    requireRank(owner + ": data in the layout " + this, x, 3);
    requireFloating(owner + ": the data", x);
    return Scope.call(
        () -> {
          Stateful result = function.apply(swap(x));
          return new Stateful(swap(result.data()), result.states());
        });
  }

  private NDArray swap(NDArray x) {
    return this == TNC ? x : x.swapAxes(0, 1);
  }
}
