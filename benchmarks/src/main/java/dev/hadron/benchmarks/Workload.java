package dev.hadron.benchmarks;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.engine.Engine;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.loss.Loss;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Flatten;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Optimizer;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.ops.Sampling;
import java.util.Locale;
import java.util.function.Consumer;

/** The workloads. Each runs in float32, on all cores, with default settings. */
enum Workload {
  /** A thousand dependent eager additions of 16 floats, each making a new array; then a read. */
  TINY_OPS,
  /** The tanh form of GELU, written out as arithmetic, on 2^22 floats. */
  POINTWISE,
  /** 784-256-128-10, batch 64, Adam. */
  MLP_TRAIN,
  /** 5x5 convolutions to 20 and 50 channels, dense 500, batch 64, SGD with momentum. */
  LENET_TRAIN;

  private static final int BATCH = 64;
  private static final int CLASSES = 10;

  /**
   * Makes the workload's data and model, and returns one step, which ends when all its work has.
   *
   * @param owner takes what must be closed afterwards
   */
  Runnable prepare(boolean hybridized, Consumer<AutoCloseable> owner) {
    return switch (this) {
      case TINY_OPS -> additions();
      case POINTWISE -> inference(prepared(new Gelu(), hybridized, owner), Shape.of(1 << 22));
      case MLP_TRAIN ->
          training(prepared(mlp(), hybridized, owner), Shape.of(BATCH, 784), Adam.of(1e-3), owner);
      case LENET_TRAIN ->
          training(
              prepared(lenet(), hybridized, owner),
              Shape.of(BATCH, 1, 28, 28),
              Sgd.of(1e-3).momentum(0.9),
              owner);
    };
  }

  private static Layer mlp() {
    return Sequential.of(
        Dense.of(256), Activation.relu(), Dense.of(128), Activation.relu(), Dense.of(CLASSES));
  }

  private static Layer lenet() {
    return Sequential.of(
        Conv2D.of(20, 5),
        Activation.relu(),
        MaxPool2D.of(2),
        Conv2D.of(50, 5),
        Activation.relu(),
        MaxPool2D.of(2),
        Flatten.of(),
        Dense.of(500),
        Activation.relu(),
        Dense.of(CLASSES));
  }

  private static final class Gelu extends Layer {
    @Override
    protected NDArray forward(NDArray x) {
      return x.mul(0.5).mul(x.add(x.mul(0.044715).mul(x).mul(x)).mul(0.7978846).tanh().add(1));
    }
  }

  private static Layer prepared(Layer net, boolean hybridized, Consumer<AutoCloseable> owner) {
    owner.accept(net);
    net.initialize(Initializer.xavier());
    net.hybridize(hybridized);
    return net;
  }

  private static Runnable additions() {
    NDArray one = NDArray.ones(16);
    return () -> {
      NDArray x = one;
      for (int i = 0; i < 1000; i++) {
        x = x.add(one);
      }
      x.get(0).item();
    };
  }

  private static Runnable inference(Layer net, Shape input) {
    NDArray x = Sampling.normal(0, 1, input);
    return () -> net.apply(x).get(0).item();
  }

  private static Runnable training(
      Layer net, Shape input, Optimizer optimizer, Consumer<AutoCloseable> owner) {
    NDArray x = Sampling.normal(0, 1, input);
    NDArray labels = Sampling.uniform(0, CLASSES, Shape.of(BATCH)).asType(DType.INT64);
    var trainer = new Trainer(net.parameters(), optimizer);
    owner.accept(trainer);
    Loss crossEntropy = SoftmaxCrossEntropy.of();
    return () -> {
      NDArray loss = Autograd.record(() -> crossEntropy.apply(net.apply(x), labels).mean());
      trainer.minimize(loss);
      loss.item();
      Engine.get().waitAll(); // the update must have finished too
    };
  }

  /** Returns the name on the command line, such as {@code tiny-ops}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
