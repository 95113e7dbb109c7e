package dev.hadron.internal.dispatch.tape;

import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.internal.base.Counted;
import dev.hadron.internal.compile.Delivery;
import dev.hadron.internal.runtime.Executor;
import dev.hadron.internal.runtime.Tensor;
import dev.hadron.internal.runtime.Transfer;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the gradients of a recorded call's outputs into those of its inputs. It holds what that
 * needs.
 */
public abstract class Pullback extends Counted {
  /**
   * What the walk wants done with one input's gradient.
   *
   * @param target where to write or add it, for those deliveries
   */
  record Wish(Delivery delivery, @Nullable Tensor target) {
    static final Wish SKIP = new Wish(Delivery.SKIP, null);
    static final Wish RETURN = new Wish(Delivery.RETURN, null);
  }

  /**
   * Returns each input's gradient, or null if it has none. Storing it in a target is optional; a
   * pullback that does so returns that target.
   */
  abstract List<@Nullable Tensor> run(
      Executor executor, List<@Nullable Tensor> outputGradients, List<Wish> wishes);

  /** Returns the pullback of a copy from this device. */
  public static Pullback ofTransfer(Context source) {
    return new Pullback() {
      @Override
      List<@Nullable Tensor> run(
          Executor executor, List<@Nullable Tensor> outputGradients, List<Wish> wishes) {
        return Collections.<@Nullable Tensor>singletonList(
            Transfer.to(source, requireNonNull(outputGradients.getFirst()), executor));
      }

      @Override
      protected void dispose() {}
    };
  }
}
