package dev.hadron.suites.device;

import static dev.hadron.suites.support.Checks.assertNear;
import static dev.hadron.suites.support.Checks.assertValues;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.engine.Engine;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.BatchNorm;
import dev.hadron.gluon.nn.Conv2D;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Dropout;
import dev.hadron.gluon.nn.MaxPool2D;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.EverySetup;
import dev.hadron.testing.Scoped;
import java.util.List;
import java.util.stream.IntStream;

@Scoped
class StreamDeviceTest {
  private static final Context GPU = Context.gpu(0);

  @EverySetup
  void theEngineDoesNotWaitForTheDeviceUntilTheHostDoes() {
    NDArray x = NDArray.of(new float[] {1, 2, 3}).to(GPU);
    Engine.get().waitAll();
    int before = StreamBackend.DEVICE.kernelsRun();
    NDArray y = x.mul(2).add(x).flip(0);
    NDArray z = x.exp();
    Scheduler.get().drain();
    assertEquals(before, StreamBackend.DEVICE.kernelsRun());
    assertValues(y, 9, 6, 3);
    z.waitToRead();
    assertEquals(before + 3, StreamBackend.DEVICE.kernelsRun());
    y.slice(0, 0, 3, 2).set(new float[] {-1, -2});
    assertValues(y.to(Context.cpu()), -1, 6, -2);
  }

  @EverySetup
  void aNetworkTrainsThereAsOnTheCpu() {
    for (boolean hybridized : List.of(false, true)) {
      assertNear(train(Context.cpu(), hybridized), train(GPU, hybridized), 1e-4, "losses");
    }
  }

  private static Layer network() {
    return Sequential.of(
        Conv2D.of(3, 3).noBias(),
        BatchNorm.of(),
        Activation.relu(),
        MaxPool2D.of(2),
        Dropout.of(0.2),
        Dense.of(4));
  }

  private static NDArray train(Context device, boolean hybridized) {
    Sampling.seed(7);
    NDArray images = Sampling.normal(0, 1, Shape.of(4, 2, 6, 6));
    try (Layer start = network();
        Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.1).momentum(0.9))) {
      start.initialize(Initializer.xavier());
      start.apply(images);
      net.parameters()
          .forEach(
              (name, parameter) ->
                  parameter.setData(start.parameters().get(name).data().to(device)));
      net.hybridize(hybridized);
      List<NDArray> losses =
          IntStream.range(0, 5)
              .mapToObj(
                  _ ->
                      Scope.call(
                          () -> {
                            NDArray loss =
                                Autograd.record(
                                    () ->
                                        SoftmaxCrossEntropy.of()
                                            .apply(
                                                net.apply(images.to(device)),
                                                NDArray.arange(4).to(device))
                                            .mean());
                            trainer.minimize(loss);
                            return loss;
                          }))
              .toList();
      assertEquals(device, losses.getLast().context());
      return NDArrays.stack(losses, 0);
    }
  }
}
