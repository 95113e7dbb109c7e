package dev.hadron;

import dev.hadron.internal.ops.Refusals;
import dev.hadron.internal.ops.Routine;
import dev.hadron.internal.ops.UserCode;
import dev.hadron.internal.ops.symbolic.Deferral;
import java.util.List;

/**
 * An operator of your own, defined in terms of others. It runs as one fused plan, and gets its
 * gradients and its devices from its definition.
 *
 * {@snippet :
 * record UnitNorm(int axis) implements Composite.Unary {
 *   public NDArray define(NDArray x) {
 *     return x.div(x.square().sumKeepingAxes(axis).sqrt());
 *   }
 * }
 * NDArray y = new UnitNorm(1).apply(x);
 * }
 *
 * <p>The definition is traced, once for each set of input shapes, dtypes and training mode, and
 * then shared by all equal instances. So make it a record of immutable settings, or keep one
 * instance. It can look at shapes but not at values, and must get every array that it does not make
 * itself as an input. A write to an input changes the caller's array, but does not show in the
 * other inputs.
 */
@FunctionalInterface
public interface Composite {
  /** An operator of one input and one output. */
  interface Unary extends Composite {
    /** Computes the output from a traced input. */
    NDArray define(NDArray x);

    @Override
    default List<NDArray> define(List<NDArray> inputs) {
      Refusals.require(inputs.size() == 1, "takes one input, but has %d", inputs.size());
      return List.of(define(inputs.getFirst()));
    }
  }

  /** Computes the outputs from traced inputs. Call {@link #apply}, not this. */
  List<NDArray> define(List<NDArray> inputs);

  /** Returns the name in errors and profiles, by default that of the class. */
  default String name() {
    return UserCode.nameOf(this, "Composite");
  }

  /** Calls an operator that has one output. */
  default NDArray apply(NDArray... inputs) {
    return Deferral.lift(name(), List.of(inputs), x -> UserCode.only(name(), applyAll(x)));
  }

  /** Calls the operator, and returns new arrays. */
  default List<NDArray> applyAll(List<NDArray> inputs) {
    return Routine.applyAll(
        name(),
        List.of(this),
        List.copyOf(inputs),
        x -> UserCode.returned(define(x), name(), "define"));
  }
}
