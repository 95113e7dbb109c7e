package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ops.array.Views;
import dev.hadron.internal.ops.nn.RandomDrop;
import java.util.List;

/**
 * In training mode, zeroes elements at random and scales the rest to keep the mean. Otherwise does
 * nothing.
 */
public final class Dropout extends Layer {
  private final RandomDrop op;

  private Dropout(double rate, List<Integer> sharedAxes) {
    op = new RandomDrop(Require.fraction("Dropout", "rate", rate), sharedAxes);
  }

  /** Returns a layer that zeroes each element with this probability. */
  public static Dropout of(double rate) {
    return new Dropout(rate, List.of());
  }

  /**
   * Keeps or drops elements together along these axes. With 2 and 3, it drops whole channels of
   * images.
   */
  public Dropout sharedAlong(int... axes) {
    return new Dropout(op.rate(), Windows.checked("Dropout", "axis", axes, 0));
  }

  @Override
  protected NDArray forward(NDArray x) {
    // A view, so that closing the output never closes the input.
    return op.inTraining(x, data -> Views.reshape(data, data.shape()));
  }
}
