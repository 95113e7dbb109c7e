package dev.hadron.gluon;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.TaskFailedException;
import dev.hadron.gluon.internal.Require;
import dev.hadron.gluon.optim.Optimizer;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.hybrid.Hybrid;
import dev.hadron.internal.ops.Backward;
import java.util.List;
import java.util.Map;

/**
 * Updates parameters from their gradients. A step is one task: if any gradient has failed, it
 * changes no parameter and no optimizer state, and the call throws. Not thread-safe.
 *
 * {@snippet :
 * try (var _ = Scope.open(); var _ = Autograd.record()) {
 *   trainer.minimize(loss.apply(net.apply(x), labels).mean());
 * }
 * }
 */
public final class Trainer implements AutoCloseable {
  private final List<TrainedParameter> parameters;
  private final Optimizer optimizer;
  private final Hybrid<Update, List<NDArray>> update = new Hybrid<>("Trainer.step", this::trace);
  private double learningRate;
  private boolean closed;

  /**
   * One step's arguments. The numbers that change from step to step are arrays, so one plan serves
   * all.
   *
   * @param stepSizes one for each of the parameters
   */
  private record Update(
      List<TrainedParameter> parameters, NDArray stepSizes, NDArray gradientScale) {}

  /** Trains those of the parameters that are trainable. Their shapes may still be deferred. */
  public Trainer(Map<String, Parameter> parameters, Optimizer optimizer) {
    this.parameters =
        parameters.values().stream()
            .distinct()
            .filter(Parameter::isTrainable)
            .map(TrainedParameter::new)
            .toList();
    this.optimizer = optimizer;
    setLearningRate(optimizer.learningRate());
    if (this.parameters.isEmpty()) {
      throw new IllegalArgumentException(
          "Trainer: needs a trainable parameter, but there is none among " + parameters.keySet());
    }
  }

  /**
   * Differentiates a loss for this trainer's parameters, and updates those that it depends on.
   * Other gradients are left alone. It returns once the gradients are known; the update may still
   * be running.
   *
   * @param loss a recorded array of rank 0
   * @throws TaskFailedException if the loss or a gradient failed; training can go on
   */
  public void minimize(NDArray loss) {
    if (loss.shape().rank() != 0) {
      throw new IllegalArgumentException(
          "minimize: the loss must have rank 0, but its shape is "
              + loss.shape()
              + ". Reduce it with mean() or sum().");
    }
    List<TrainedParameter> present = present();
    present.forEach(TrainedParameter::forgetGradientUnlessAccumulated);
    Backward.toOnly(loss, present.stream().map(TrainedParameter::weight).toList());
    update(1);
  }

  /**
   * Updates the parameters whose gradients have been stored since the last update, dividing those
   * by {@code batchSize}. Use it after {@link NDArray#backward} on a loss that is summed over a
   * batch.
   *
   * @throws TaskFailedException if a gradient failed; training can go on
   */
  public void step(long batchSize) {
    update(1 / Require.positive("step", "batch size", (double) batchSize));
  }

  /** Sets the gradients to zero, as {@link GradientMode#ADD} needs after each update. */
  public void zeroGradients() {
    Modes.current()
        .aside(
            () -> {
              present().forEach(TrainedParameter::zeroGradient);
              return this;
            });
  }

  /** Returns the learning rate, which starts as the optimizer's. */
  public double learningRate() {
    return learningRate;
  }

  /** Sets the learning rate of the steps to come. */
  public void setLearningRate(double rate) {
    learningRate = Require.atLeast("Trainer", "learning rate", rate, 0);
  }

  /** Releases the optimizer's state. The parameters stay. */
  @Override
  public void close() {
    closed = true;
    update.close();
    parameters.forEach(TrainedParameter::close);
  }

  private List<TrainedParameter> present() {
    if (closed) {
      throw new IllegalStateException("the trainer has been closed");
    }
    return parameters.stream().filter(TrainedParameter::hasData).toList();
  }

  private void update(double gradientScale) {
    List<TrainedParameter> fresh =
        present().stream().filter(TrainedParameter::hasFreshGradient).toList();
    if (fresh.isEmpty()) {
      throw new IllegalStateException(
          "Trainer: none of its parameters has a new gradient. Compute the loss from them inside"
              + " Autograd.record(), and before step, call backward().");
    }
    Modes.current().aside(() -> Scope.call(() -> push(fresh, gradientScale)));
    // Counted now, since the update stays queued even if the wait below is interrupted.
    fresh.forEach(TrainedParameter::countUpdate);
    try {
      fresh.forEach(TrainedParameter::awaitGradient);
    } catch (TaskFailedException e) {
      fresh.forEach(TrainedParameter::countSkippedUpdate);
      zeroGradients();
      throw e;
    }
  }

  private List<NDArray> push(List<TrainedParameter> fresh, double gradientScale) {
    float[] stepSizes = new float[fresh.size()];
    for (int i = 0; i < stepSizes.length; i++) {
      fresh.get(i).prepareState(optimizer.stateCount());
      stepSizes[i] = (float) optimizer.stepSize(learningRate, fresh.get(i).updates() + 1);
    }
    Context device = fresh.getFirst().weight().context();
    NDArray sizes = NDArray.of(stepSizes);
    return update.apply(
        new Update(
            fresh,
            device.equals(sizes.context()) ? sizes : sizes.to(device),
            NDArray.of(new float[] {(float) gradientScale}).reshape()));
  }

  private List<NDArray> trace(Update step) {
    for (int i = 0; i < step.parameters.size(); i++) {
      step.parameters.get(i).update(optimizer, step.stepSizes.get(i), step.gradientScale);
    }
    return List.of();
  }
}
