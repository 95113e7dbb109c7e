package dev.hadron.gluon;

import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Variable;
import dev.hadron.gluon.optim.Optimizer;
import dev.hadron.internal.engine.Variables;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.internal.ops.pointwise.Writes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one trainer keeps for one parameter. */
final class TrainedParameter {
  /** A gradient's storage starts at this version, having been filled with zeros once. */
  private static final long NEVER_STORED = 1;

  private final Parameter parameter;
  private final List<NDArray> state = new ArrayList<>();
  private long updates;

  // The gradient as it was when last used. Any write to it advances its version.
  private @Nullable Variable usedGradient;
  private long usedVersion;

  TrainedParameter(Parameter parameter) {
    this.parameter = parameter;
  }

  boolean hasData() {
    return parameter.hasData();
  }

  NDArray weight() {
    return parameter.data();
  }

  long updates() {
    return updates;
  }

  boolean hasFreshGradient() {
    Variable gradient = parameter.grad().variable();
    return Variables.version(gradient)
        > (gradient.equals(usedGradient) ? usedVersion : NEVER_STORED);
  }

  /** A gradient left by an earlier pass must not be taken for one of the pass to come. */
  void forgetGradientUnlessAccumulated() {
    if (parameter.gradientMode() == GradientMode.WRITE) {
      markGradientUsed();
    }
  }

  void awaitGradient() {
    Engine.get().waitToRead(parameter.grad().variable());
  }

  void countUpdate() {
    updates++;
    markGradientUsed();
  }

  void countSkippedUpdate() {
    updates--;
  }

  void zeroGradient() {
    parameter.grad().fill(0);
    markGradientUsed();
  }

  void prepareState(int count) {
    NDArray weight = weight();
    while (state.size() < count) {
      state.add(
          Writes.markAsState(
              Owner.outsideScopes(
                  () -> NDArray.full(weight.shape(), 0, weight.dtype(), weight.context()))));
    }
  }

  /** Traces one update. Its arithmetic and its writes fuse into one pass over memory. */
  void update(Optimizer optimizer, NDArray stepSize, NDArray gradientScale) {
    Optimizer.Result next =
        optimizer.update(
            weight(), parameter.grad().mul(gradientScale), List.copyOf(state), stepSize);
    if (next.state().size() != state.size()) {
      throw new IllegalStateException(
          optimizer.getClass().getName()
              + " declares "
              + state.size()
              + " arrays of state, but returned "
              + next.state().size());
    }
    weight().assign(next.weight());
    for (int i = 0; i < state.size(); i++) {
      state.get(i).assign(Formula.FLUSH_SUBNORMAL.of(next.state().get(i)));
    }
  }

  void close() {
    state.forEach(NDArray::close);
  }

  private void markGradientUsed() {
    Variable gradient = parameter.grad().variable();
    usedGradient = gradient;
    usedVersion = Variables.version(gradient);
  }
}
