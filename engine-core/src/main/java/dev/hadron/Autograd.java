package dev.hadron;

import dev.hadron.graph.Symbol;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.graph.Symbols;
import dev.hadron.internal.ops.Backward;
import dev.hadron.internal.symbol.Recollection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Records operators so that they can be differentiated. Both modes belong to the calling thread.
 *
 * {@snippet :
 * x.attachGrad();
 * try (var _ = Autograd.record()) {
 *   x.mul(x).sum().backward();
 * }
 * x.grad(); // 2x
 * }
 *
 * <p><i>Recording</i> decides whether calls go on the tape. <i>Training</i> decides how layers such
 * as dropout behave.
 */
public final class Autograd {
  /** Restores, as it closes, the modes that were in force before it. */
  public static final class Mode implements AutoCloseable {
    private final Thread thread = Thread.currentThread();
    private final Runnable restore;

    private Mode(boolean recording, boolean training) {
      restore = Modes.current().enter(recording, training);
    }

    @Override
    public void close() {
      if (!thread.equals(Thread.currentThread())) {
        throw new IllegalStateException(
            "an autograd mode must be closed on the thread that opened it, " + thread);
      }
      restore.run();
    }
  }

  private Autograd() {}

  /** Starts recording, in training mode. */
  public static Mode record() {
    return record(true);
  }

  /** Starts recording, in training or predict mode. */
  public static Mode record(boolean training) {
    return new Mode(true, training);
  }

  /** Records {@code body}, in training mode, and returns its result. */
  public static <T> T record(Supplier<T> body) {
    return record(true, body);
  }

  /** Records {@code body}, in training or predict mode, and returns its result. */
  public static <T> T record(boolean training, Supplier<T> body) {
    try (var _ = record(training)) {
      return body.get();
    }
  }

  /** Stops recording and, as in MXNet, switches to predict mode. */
  public static Mode pause() {
    return new Mode(false, false);
  }

  /** Switches to training mode, and leaves recording as it is. */
  public static Mode trainMode() {
    return new Mode(isRecording(), true);
  }

  /** Switches to predict mode, and leaves recording as it is. */
  public static Mode predictMode() {
    return new Mode(isRecording(), false);
  }

  /** Returns whether this thread is recording. */
  public static boolean isRecording() {
    return Modes.current().isRecording();
  }

  /** Returns whether this thread is in training mode. */
  public static boolean isTraining() {
    return Modes.current().isTraining();
  }

  /**
   * Stores the gradient of the sum of {@code heads[i] * headGrads[i]} in every attached array that
   * the heads were computed from, and frees that part of the tape.
   *
   * @param headGrads one for each head, of its shape; or an empty list, for ones
   */
  public static void backward(List<NDArray> heads, List<NDArray> headGrads) {
    Backward.toAll(List.copyOf(heads), List.copyOf(headGrads), true);
  }

  /** As {@link #backward}, but the tape stays for further passes, until the heads are closed. */
  public static void backwardRetaining(List<NDArray> heads, List<NDArray> headGrads) {
    Backward.toAll(List.copyOf(heads), List.copyOf(headGrads), false);
  }

  /**
   * Returns the gradient of the sum of {@code head} for one variable.
   *
   * {@snippet :
   * try (var _ = Autograd.record()) {
   *   NDArray slope = Autograd.grad(x.pow(3), x);
   *   NDArray curvature = Autograd.grad(slope, x); // 6x
   * }
   * }
   *
   * @see #grad(List, List, List)
   */
  public static NDArray grad(NDArray head, NDArray variable) {
    return grad(List.of(head), List.of(), List.of(variable)).getFirst();
  }

  /**
   * Returns the gradient of the sum of {@code heads[i] * headGrads[i]} for each variable, which is
   * zeros if the heads do not vary with it. Stored gradients and the tape stay as they are. While
   * recording, this pass is recorded too, so its results can be differentiated again.
   *
   * @param headGrads one for each head, of its shape; or an empty list, for ones
   * @param variables arrays that had {@link NDArray#attachGrad}, or were recorded from such arrays
   */
  public static List<NDArray> grad(
      List<NDArray> heads, List<NDArray> headGrads, List<NDArray> variables) {
    return Backward.of(List.copyOf(heads), List.copyOf(headGrads), List.copyOf(variables));
  }

  /**
   * As {@link #getSymbol(NDArray, Map)}, with the variables named {@code var0}, {@code var1} and so
   * on.
   */
  public static Symbol getSymbol(NDArray result) {
    return getSymbol(result, Map.of());
  }

  /**
   * Returns the recorded computation of a result as a graph. Call it before the backward pass. Its
   * variables are the arrays that came from outside the recording, with their shapes. It holds the
   * path that was taken through loops and branches, in the training mode of the recording.
   *
   * @param names for some of those arrays, or for results at which the graph should start
   */
  public static Symbol getSymbol(NDArray result, Map<String, NDArray> names) {
    return Symbols.wrap(Recollection.of(result, Map.copyOf(names)));
  }
}
