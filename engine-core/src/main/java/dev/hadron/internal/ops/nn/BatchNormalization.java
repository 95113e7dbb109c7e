package dev.hadron.internal.ops.nn;

import static dev.hadron.internal.ops.Refusals.requireShape;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.InPlace;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Differentiable;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Elements;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes (data, gamma, beta), and normalizes each channel of the data, on axis 1, by the batch's own
 * statistics. Gives the result, the mean and the biased variance; only the result has a gradient.
 */
public record BatchNormalization(double epsilon) implements Differentiable {
  private static final String NAME = "BatchNorm";

  /**
   * Moves running statistics towards a batch's: {@code momentum * running + (1 - momentum) *
   * batch}.
   */
  private record MovingAverage(double momentum) implements CompositeOp {
    @Override
    public String name() {
      return NAME + ":statistics";
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray running = Casts.widen(inputs.get(0));
      NDArray batch = Casts.widen(inputs.get(1));
      // One batch with NaN in it must not spoil every later prediction.
      return List.of(
          Casts.ifNeeded(
              Elements.choose(
                  batch.isFinite(), running.mul(momentum).add(batch.mul(1 - momentum)), running),
              inputs.get(0).dtype()));
    }
  }

  /** Returns the number of channels, after checking the data. */
  public long channels(TensorType data) {
    if (data.rank() < 2 || !data.dtype().isFloating()) {
      throw refuse(
          "data must be floating-point, with axes for the batch and the channels, but it is "
              + data);
    }
    return data.shape().get(1);
  }

  /** Normalizes by the batch's statistics, and moves the running ones. */
  private NDArray train(
      NDArray x, NDArray gamma, NDArray beta, List<NDArray> running, double momentum) {
    List<NDArray> outputs = Ops.applyAll(this, List.of(x, gamma, beta));
    try (NDArray mean = outputs.get(1);
        NDArray variance = outputs.get(2)) {
      if (x.shape().size() > 0) {
        track(running, List.of(mean, variance), momentum);
      }
    }
    return outputs.getFirst();
  }

  /** Moves each running statistic towards the batch's. */
  public static void track(List<NDArray> running, List<NDArray> ofBatch, double momentum) {
    for (int i = 0; i < running.size(); i++) {
      requireShape(NAME + ": a running statistic", running.get(i), ofBatch.get(i).shape());
      try (NDArray statistic = ofBatch.get(i).detach()) {
        Ops.applyAll(
            new InPlace(new MovingAverage(momentum), true), List.of(running.get(i), statistic));
      }
    }
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    TensorType data = inputs.getFirst();
    Shape vector = Shape.of(channels(data));
    for (TensorType parameter : inputs.subList(1, inputs.size())) {
      if (!parameter.shape().equals(vector)) {
        throw refuse(
            "data "
                + data.shape()
                + " has "
                + vector.get(0)
                + " channels, but a parameter has shape "
                + parameter.shape());
      }
    }
    return List.of(data, inputs.get(1), inputs.get(1));
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray x = inputs.get(0);
    NDArray gamma = inputs.get(1);
    Statistics batch = Statistics.of(Casts.widen(x));
    NDArray y =
        Ops.apply(new WithStatistics(this), x, gamma, inputs.get(2), batch.mean, batch.variance);
    return List.of(
        y,
        Casts.ifNeeded(batch.mean, gamma.dtype()),
        Casts.ifNeeded(batch.variance, gamma.dtype()));
  }

  @Override
  public List<@Nullable NDArray> gradient(
      List<NDArray> inputs, List<NDArray> outputs, List<NDArray> outputGradients) {
    NDArray dy = outputGradients.getFirst();
    return new ArrayList<@Nullable NDArray>(
        Ops.applyAll(
            new Gradient(this),
            List.of(inputs.get(0), inputs.get(1), outputs.get(1), outputs.get(2), dy)));
  }

  /** The variance is taken of centred values, which a large mean cannot swamp. */
  private record Statistics(NDArray mean, NDArray variance) {
    static Statistics of(NDArray x) {
      int[] axes = Parameters.allButChannels(x.shape());
      NDArray mean = x.mean(axes);
      return new Statistics(
          mean, x.sub(Parameters.perChannel(mean, x.shape())).square().mean(axes));
    }
  }

  /**
   * The layer, which takes (data, gamma, beta, running mean, running variance). It is a node only
   * in an export.
   */
  public record Moving(BatchNormalization normalization, double momentum) implements CompositeOp {
    /** Uses the batch's statistics in training mode, and otherwise the running ones. */
    public NDArray apply(List<NDArray> inputs) {
      if (Trace.isExporting()) {
        return Ops.applyAll(this, inputs).getFirst();
      }
      return Modes.current().isTraining()
          ? normalization.train(
              inputs.get(0), inputs.get(1), inputs.get(2), inputs.subList(3, 5), momentum)
          : define(inputs).getFirst();
    }

    @Override
    public String name() {
      return NAME;
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      return Ops.applyAll(new WithStatistics(normalization), inputs);
    }
  }

  /** Takes (data, gamma, beta, mean, variance), and normalizes by those statistics. */
  public record WithStatistics(BatchNormalization normalization) implements CompositeOp {
    @Override
    public String name() {
      return NAME;
    }

    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return normalization.infer(inputs).subList(0, 1);
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray x = inputs.get(0);
      List<NDArray> p =
          inputs.stream()
              .skip(1)
              .map(vector -> Parameters.perChannel(Casts.widen(vector), x.shape()))
              .toList();
      NDArray scale = p.get(0).div(p.get(3).add(normalization.epsilon).sqrt());
      return List.of(Casts.ifNeeded(x.sub(p.get(2)).mul(scale).add(p.get(1)), x.dtype()));
    }
  }

  /**
   * Takes (data, gamma, mean, variance, result gradient), and gives the gradients of the data,
   * gamma and beta. The statistics are there for fast paths. The definition computes them again, so
   * that its own derivative sees them vary with the data.
   */
  public record Gradient(BatchNormalization forward) implements CompositeOp {
    @Override
    public String name() {
      return "BatchNormGradient";
    }

    @Override
    public List<TensorType> infer(List<TensorType> inputs) {
      return List.of(inputs.get(0), inputs.get(1), inputs.get(1));
    }

    @Override
    public List<NDArray> define(List<NDArray> inputs) {
      NDArray x = Casts.widen(inputs.get(0));
      NDArray gamma = inputs.get(1);
      NDArray dy = Casts.widen(inputs.get(4));
      Shape shape = x.shape();
      int[] axes = Parameters.allButChannels(shape);
      long count = Shapes.with(shape, 1, 1).size();
      Statistics batch = Statistics.of(x);
      NDArray deviation = Parameters.perChannel(batch.variance.add(forward.epsilon).sqrt(), shape);
      NDArray normalized = x.sub(Parameters.perChannel(batch.mean, shape)).div(deviation);
      NDArray dBeta = dy.sum(axes);
      NDArray dGamma = dy.mul(normalized).sum(axes);
      NDArray centred =
          dy.sub(Parameters.perChannel(dBeta.div(count), shape))
              .sub(normalized.mul(Parameters.perChannel(dGamma.div(count), shape)));
      NDArray dx = centred.mul(Parameters.perChannel(gamma, shape).div(deviation));
      return List.of(
          Casts.ifNeeded(dx, inputs.get(0).dtype()),
          Casts.ifNeeded(dGamma, gamma.dtype()),
          Casts.ifNeeded(dBeta, gamma.dtype()));
    }
  }
}
