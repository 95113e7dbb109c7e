package dev.hadron.gluon.nn;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.nn.FullyConnected;
import org.jspecify.annotations.Nullable;

/**
 * {@code x W^T + b}, with parameters {@code weight} (units, features) and {@code bias}. As in
 * Gluon, all axes but the first are flattened into the features, unless {@link #noFlatten} is set.
 */
public final class Dense extends Layer {
  private final int units;
  private final long features;
  private final FullyConnected op;
  private final @Nullable Activation activation;
  private final Parameter weight;
  private final @Nullable Parameter bias;

  private Dense(
      int units,
      long features,
      boolean flattens,
      boolean hasBias,
      @Nullable Activation activation) {
    this.units = Require.atLeast("Dense", "number of units", units, 1);
    this.features = features;
    this.activation = activation;
    op = new FullyConnected(flattens);
    weight = parameter("weight", Parameter.of(units, features));
    bias = hasBias ? parameter("bias", Parameter.of(Initializer.constant(0), units)) : null;
  }

  /** Returns a layer with this many outputs. The first input decides the number of features. */
  public static Dense of(int units) {
    return new Dense(units, Parameter.DEFERRED, true, true, null);
  }

  /** Sets the number of features, so that the weight exists before the first call. */
  public Dense inUnits(int features) {
    return new Dense(
        units,
        Require.atLeast("Dense", "number of features", features, 1),
        op.flattens(),
        bias != null,
        activation);
  }

  /** Leaves the bias out. */
  public Dense noBias() {
    return new Dense(units, features, op.flattens(), false, activation);
  }

  /** Takes only the last axis as the features, and keeps the others. */
  public Dense noFlatten() {
    return new Dense(units, features, false, bias != null, activation);
  }

  /** Applies an activation to the result. */
  public Dense activation(Activation activation) {
    return new Dense(
        units, features, op.flattens(), bias != null, requireNonNull(activation, "activation"));
  }

  @Override
  protected NDArray forward(NDArray x) {
    NDArray w = weight.data(Shape.of(units, op.features(Handles.type(x))));
    NDArray y = bias == null ? Ops.apply(op, x, w) : Ops.apply(op, x, w, bias.data());
    return activation == null ? y : activation.consume(y);
  }
}
